package fetch

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/view/schedule"
)

const (
	// maxSendWait is the longest that a claimed job should wait for its store's request budget.
	maxSendWait = 250 * time.Millisecond
	// sendWaitsPerLease shortens maxSendWait under a very short lease.
	sendWaitsPerLease = 4
	// initialWindow is above one, so that a single page that hangs does not stop its store.
	initialWindow = 2
	maxWindow     = 64
	// longestTurn is how long a loop goes on claiming while other stores wait for a slot.
	longestTurn = time.Minute
	// queuePollGap is how often a loop that cannot claim asks Redis what has changed.
	queuePollGap = 2 * time.Second
)

// storeLoop claims and runs the jobs of one store.
//
// It holds only as many jobs as it can send within maxSendWait. That leaves the rest to other processes, and
// lets a recheck or another user's job overtake them. The number is found by trial, like TCP's congestion
// window, so it follows the rate limit, the store's Crawl-delay and latency, and the other processes without
// knowing any of them.
type storeLoop struct {
	*worker
	store string
	// window is the most jobs that may be in flight.
	window   int
	inFlight int
	// extraSlots has a release function for each slot that the loop holds beyond its first.
	extraSlots []func()
	// users are some of the users who are waiting for the store. Extra slots come from their shares.
	users []schedule.User

	startedAt, claimedAt, markedIdleAt, usersAt time.Time

	// waits receives, from each job that ends, how long its request waited to be sent.
	waits chan time.Duration
	woken chan struct{}
}

func newStoreLoop(w *worker, store string, users []schedule.User) *storeLoop {
	now := time.Now()
	return &storeLoop{
		worker:    w,
		store:     store,
		window:    initialWindow,
		users:     users,
		startedAt: now,
		usersAt:   now,
		waits:     make(chan time.Duration, maxWindow),
		woken:     make(chan struct{}, 1),
	}
}

// wake signals that the store may have new work.
func (l *storeLoop) wake() {
	select {
	case l.woken <- struct{}{}:
	default:
	}
}

// run returns once the store has nothing due or in flight, its turn is over, or ctx has ended.
func (l *storeLoop) run(ctx context.Context) {
	for l.fill(ctx); l.inFlight > 0; l.fill(ctx) {
		select {
		case waited := <-l.waits:
			l.jobEnded(waited)
			for range len(l.waits) {
				l.jobEnded(<-l.waits)
			}
		case <-l.woken:
			l.widenIfStalled()
			l.markIdleIfWaiting(ctx)
		}
	}
	l.markIdle(ctx)
}

// fill starts as many jobs as the window and the slots allow.
func (l *storeLoop) fill(ctx context.Context) {
	defer l.freeSlots()
	if l.slots.exhausted.Load() && time.Since(l.startedAt) > longestTurn {
		return
	}
	l.takeSlots(ctx)
	room := min(1+len(l.extraSlots), l.window) - l.inFlight
	if room <= 0 {
		return
	}
	var jobs []schedule.Job
	l.persist(ctx, func(ctx context.Context) (err error) {
		jobs, err = l.schedule.Claim(ctx, time.Now(), schedule.Claim{Store: l.store, Owner: l.name, Limit: room})
		return err
	})
	for _, job := range jobs {
		l.inFlight++
		l.claimedAt = time.Now()
		go func() { l.waits <- l.runJob(ctx, job) }()
	}
}

// jobEnded widens the window by one if the job's request was sent promptly, and halves the window if it was not.
func (l *storeLoop) jobEnded(waited time.Duration) {
	l.inFlight--
	if waited < min(maxSendWait, l.lease/sendWaitsPerLease) {
		l.window = min(l.window+1, maxWindow)
	} else {
		l.window = max(l.window/2, 1)
	}
}

// widenIfStalled makes room when the window is full of requests that have been sent,
// so that one user's slow pages do not leave the store's budget unused while others wait.
func (l *storeLoop) widenIfStalled() {
	if l.store == fare.Store {
		return // Searches wait for their providers' budgets, which the shop client does not see.
	}
	if l.inFlight >= l.window && time.Since(l.claimedAt) > maxSendWait && !l.client.IsWaiting(l.store) {
		l.window = min(l.window+1, maxWindow)
	}
}

// markIdleIfWaiting keeps a loop that is only waiting for replies from being woken at every tick.
func (l *storeLoop) markIdleIfWaiting(ctx context.Context) {
	if time.Since(l.claimedAt) > maxSendWait && time.Since(l.markedIdleAt) > queuePollGap {
		l.markIdle(ctx)
	}
}

func (l *storeLoop) markIdle(ctx context.Context) {
	l.markedIdleAt = time.Now()
	l.persist(ctx, func(ctx context.Context) error { return l.schedule.MarkIdle(ctx, time.Now(), l.store) })
}

// takeSlots acquires slots until the loop has enough for its window, or its users' shares are used up.
func (l *storeLoop) takeSlots(ctx context.Context) {
	for 1+len(l.extraSlots) < l.window {
		release, ok := acquireForAny(l.slots.extra, l.users)
		if !ok {
			l.refreshUsers(ctx)
			return
		}
		l.extraSlots = append(l.extraSlots, release)
	}
}

// refreshUsers rereads who is waiting, so that the loop can also draw on the share of a user who came later.
func (l *storeLoop) refreshUsers(ctx context.Context) {
	if time.Since(l.usersAt) < queuePollGap {
		return
	}
	l.usersAt = time.Now()
	waiting, err := l.schedule.Waiting(ctx, l.usersAt, l.store)
	if err == nil && len(waiting[l.store]) > 0 { // After an error, the old list is kept.
		l.users = waiting[l.store]
	}
}

// freeSlots gives up the slots that no job is using.
func (l *storeLoop) freeSlots() {
	needed := max(l.inFlight-1, 0)
	for _, release := range l.extraSlots[needed:] {
		release()
	}
	l.extraSlots = l.extraSlots[:needed]
}
