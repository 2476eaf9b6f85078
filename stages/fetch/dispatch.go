package fetch

import (
	"context"
	"sync"
	"time"

	"github.com/pricetide/pricetide/internal/base/progress"
	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/internal/view/schedule"
)

// The dispatcher pauses between two looks for work.
const (
	// tick is the shortest pause.
	tick = 100 * time.Millisecond
	// While there is no work, the pause is the idle time divided by idlePauseDivisor, up to maxIdlePause.
	idlePauseDivisor = 50
	maxIdlePause     = 500 * time.Millisecond
	// pausePerStore lengthens the pause under a backlog. Listing n stores at every tick would cost n squared in all.
	pausePerStore = 200 * time.Microsecond
)

// dispatcher keeps a storeLoop running for each store that has due checks, as far as its users' shares allow.
type dispatcher struct {
	*worker
	running     sync.WaitGroup
	loops       sync.Map // From store name to *storeLoop.
	heartbeatAt time.Time
}

// dispatch looks for work until ctx ends, and returns once all checks have stopped.
func (w *worker) dispatch(ctx context.Context) {
	d := dispatcher{worker: w}
	defer d.running.Wait()
	busyAt := time.Now()
	for {
		var stores []string
		w.persist(ctx, func(ctx context.Context) (err error) {
			stores, err = w.schedule.DueStores(ctx, time.Now())
			return err
		})
		if len(stores) > 0 {
			busyAt = time.Now()
		}
		unserved := d.wakeLoops(stores)
		d.startLoops(ctx, unserved)
		d.heartbeat(ctx)

		backlogPause := time.Duration(len(stores)) * pausePerStore
		idlePause := min(time.Since(busyAt)/idlePauseDivisor, maxIdlePause)
		if retry.Sleep(ctx, max(tick, backlogPause, idlePause)) != nil {
			return
		}
	}
}

// heartbeat keeps the role from counting as stalled.
func (d *dispatcher) heartbeat(ctx context.Context) {
	if time.Since(d.heartbeatAt) >= progress.Of(d.pipeline).Interval() {
		d.heartbeatAt = time.Now()
		_ = d.schedule.Heartbeat(ctx) // If Redis refuses this it refuses claims too, and the role really has stalled.
	}
}

// wakeLoops wakes the loop of each store, and returns the stores that have no loop.
func (d *dispatcher) wakeLoops(stores []string) (unserved []string) {
	for _, store := range stores {
		if loop, found := d.loops.Load(store); found {
			loop.(*storeLoop).wake()
		} else {
			unserved = append(unserved, store)
		}
	}
	return unserved
}

// startLoops starts a loop for each store, in a slot from the share of a user who is waiting for that store.
// A store whose users have all used up their shares is tried again after the next pause.
func (d *dispatcher) startLoops(ctx context.Context, stores []string) {
	var waiting map[string][]schedule.User
	d.persist(ctx, func(ctx context.Context) (err error) {
		waiting, err = d.schedule.Waiting(ctx, time.Now(), stores...)
		return err
	})
	exhausted := false
	for _, store := range stores {
		release, ok := acquireForAny(d.slots.stores, waiting[store])
		if !ok {
			exhausted = true
			continue
		}
		loop := newStoreLoop(d.worker, store, waiting[store])
		d.loops.Store(store, loop)
		d.running.Go(func() {
			defer d.loops.Delete(store)
			defer release()
			loop.run(ctx)
		})
	}
	d.slots.exhausted.Store(exhausted)
}
