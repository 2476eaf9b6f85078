package fetch

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/pricetide/pricetide/internal/schedule"
)

const (
	// soon is how long a claimed task should wait for its store's budget at most.
	soon = 250 * time.Millisecond
	// firstWindow is above one, so that one page that hangs does not stop its store.
	firstWindow = 2
	maxWindow   = 64

	maxStores      = 256
	maxExtraChecks = 128
)

// slots bound the checks in flight. A store's first check has a pool of its
// own, so that slow stores cannot fill every slot with their further ones.
type slots struct{ first, extra *semaphore.Weighted }

func newSlots() slots {
	return slots{first: semaphore.NewWeighted(maxStores), extra: semaphore.NewWeighted(maxExtraChecks)}
}

// lane serves one store. It holds only as many tasks as it can send soon, which
// leaves the rest to other processes and lets a recheck overtake them. That
// window is found by trial, so it follows the rate, the store's Crawl-delay and
// latency, and the other processes, without knowing any of them.
type lane struct {
	*worker
	store    string
	window   int
	inFlight int
	held     int // Slots: one first, the rest extra.
	// waits gets, from each task that ends, how long it waited to be sent.
	waits chan time.Duration
}

func newLane(w *worker, store string) *lane {
	return &lane{worker: w, store: store, window: firstWindow, waits: make(chan time.Duration, maxWindow)}
}

// serve returns once the store has nothing due or in flight, or ctx has ended.
func (l *lane) serve(ctx context.Context) {
	for ticks := time.Tick(tick); ; {
		l.fill(ctx)
		if l.inFlight == 0 {
			l.persist(ctx, func(ctx context.Context) error { return l.schedule.Rest(ctx, time.Now(), l.store) })
			return
		}
		select {
		case waited := <-l.waits:
			l.finish(waited)
			for range len(l.waits) {
				l.finish(<-l.waits)
			}
		case <-ticks:
		}
	}
}

// fill starts as many tasks as the window and the slots allow.
func (l *lane) fill(ctx context.Context) {
	l.freeSlots()
	defer l.freeSlots()
	l.takeSlots(ctx)
	if l.held == l.inFlight {
		return
	}
	var tasks []schedule.Task
	l.persist(ctx, func(ctx context.Context) (err error) {
		tasks, err = l.schedule.Claim(ctx, time.Now(), schedule.Claim{Store: l.store, Owner: l.name, Limit: l.held - l.inFlight})
		return err
	})
	for _, task := range tasks {
		l.inFlight++
		go func() { l.waits <- l.do(ctx, task) }()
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

func (l *lane) takeSlots(ctx context.Context) {
	if l.held == 0 {
		if l.slots.first.Acquire(ctx, 1) != nil {
			return
		}
		l.held++
	}
	for l.held < l.window && l.slots.extra.TryAcquire(1) {
		l.held++
	}
}

// freeSlots gives up the slots that no task is using.
func (l *lane) freeSlots() {
	for ; l.held > l.inFlight; l.held-- {
		if l.held == 1 {
			l.slots.first.Release(1)
		} else {
			l.slots.extra.Release(1)
		}
	}
}
