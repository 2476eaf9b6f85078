package fetch

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/view/schedule"
)

const (
	// soon is how long a claimed job should wait for its store's budget at most.
	soon = 250 * time.Millisecond
	// firstWindow is above one, so that one page that hangs does not stop its store.
	firstWindow = 2
	maxWindow   = 64
	// longestTurn is how long a lane goes on claiming while other stores wait for a slot.
	longestTurn = time.Minute
	// lookGap is how often a lane that is held up asks Redis what has changed.
	lookGap = 2 * time.Second
)

// lane serves one store. It holds only as many jobs as it can send soon, which
// leaves the rest to other processes and lets a recheck or another user overtake
// them. That window is found by trial, so it follows the rate, the store's
// Crawl-delay and latency, and the other processes, without knowing any of them.
type lane struct {
	*worker
	store    string
	window   int
	inFlight int
	// extra releases the slots that the lane holds beyond its first.
	extra []func()
	// users are some of those who wait for the store, and pay for its slots.
	users []schedule.User

	openedAt, claimedAt, restedAt, usersAt time.Time

	// waits gets, from each job that ends, how long it waited to be sent.
	waits chan time.Duration
	woken chan struct{}
}

func newLane(w *worker, store string, users []schedule.User) *lane {
	now := time.Now()
	return &lane{
		worker: w, store: store, window: firstWindow, users: users, openedAt: now, usersAt: now,
		waits: make(chan time.Duration, maxWindow), woken: make(chan struct{}, 1),
	}
}

// wake tells the lane that its store may have work.
func (l *lane) wake() {
	select {
	case l.woken <- struct{}{}:
	default:
	}
}

// serve returns once the store has nothing due or in flight, its turn is over, or ctx has ended.
func (l *lane) serve(ctx context.Context) {
	for l.fill(ctx); l.inFlight > 0; l.fill(ctx) {
		select {
		case waited := <-l.waits:
			l.finish(waited)
			for range len(l.waits) {
				l.finish(<-l.waits)
			}
		case <-l.woken:
			l.widenIfStalled()
			l.restIfIdle(ctx)
		}
	}
	l.rest(ctx)
}

// fill starts as many jobs as the window and the slots allow.
func (l *lane) fill(ctx context.Context) {
	defer l.freeSlots()
	if l.slots.crowded.Load() && time.Since(l.openedAt) > longestTurn {
		return
	}
	l.takeSlots(ctx)
	room := min(1+len(l.extra), l.window) - l.inFlight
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
		go func() { l.waits <- l.do(ctx, job) }()
	}
}

func (l *lane) finish(waited time.Duration) {
	l.inFlight--
	if waited < min(soon, l.lease/4) {
		l.window = min(l.window+1, maxWindow)
	} else {
		l.window = max(l.window/2, 1)
	}
}

// widenIfStalled makes room when the window is full of requests that have been sent,
// so that one user's slow pages do not leave the store's budget unused while others wait.
func (l *lane) widenIfStalled() {
	if l.store == fare.Store {
		return // Searches wait for their providers' budgets, which the client does not see.
	}
	if l.inFlight >= l.window && time.Since(l.claimedAt) > soon && !l.client.IsWaiting(l.store) {
		l.window = min(l.window+1, maxWindow)
	}
}

// restIfIdle keeps a lane that only waits for answers from being woken at every tick.
func (l *lane) restIfIdle(ctx context.Context) {
	if time.Since(l.claimedAt) > soon && time.Since(l.restedAt) > lookGap {
		l.rest(ctx)
	}
}

func (l *lane) rest(ctx context.Context) {
	l.restedAt = time.Now()
	l.persist(ctx, func(ctx context.Context) error { return l.schedule.Rest(ctx, time.Now(), l.store) })
}

func (l *lane) takeSlots(ctx context.Context) {
	for 1+len(l.extra) < l.window {
		release, ok := acquireForAny(l.slots.extra, l.users)
		if !ok {
			l.refreshUsers(ctx)
			return
		}
		l.extra = append(l.extra, release)
	}
}

// refreshUsers lets a user who came later bring their own share to the store.
func (l *lane) refreshUsers(ctx context.Context) {
	if time.Since(l.usersAt) < lookGap {
		return
	}
	l.usersAt = time.Now()
	waiting, err := l.schedule.Waiting(ctx, l.usersAt, l.store)
	if err == nil && len(waiting[l.store]) > 0 { // After an error, the old list serves.
		l.users = waiting[l.store]
	}
}

// freeSlots gives up the slots that no job is using.
func (l *lane) freeSlots() {
	needed := max(l.inFlight-1, 0)
	for _, release := range l.extra[needed:] {
		release()
	}
	l.extra = l.extra[:needed]
}
