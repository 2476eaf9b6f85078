package fetch

import (
	"context"
	"sync"
	"time"

	"github.com/pricetide/pricetide/internal/view/schedule"
)

// A worker looks for work after a tick. The longer it has found none, the longer it rests, up to maxRest.
const (
	tick    = 100 * time.Millisecond
	maxRest = 500 * time.Millisecond
)

// restPerStore slows the listing of a long backlog of stores, which would otherwise cost its square.
const restPerStore = 200 * time.Microsecond

// dispatcher keeps a lane open for each store that has work, as far as its users' shares allow.
type dispatcher struct {
	*worker
	running sync.WaitGroup
	lanes   sync.Map // From store name to *lane.
	beatAt  time.Time
}

// dispatch returns once ctx has ended, and all checks with it.
func (w *worker) dispatch(ctx context.Context) {
	d := dispatcher{worker: w}
	defer d.running.Wait()
	for busyAt := time.Now(); ; {
		var stores []string
		w.persist(ctx, func(ctx context.Context) (err error) {
			stores, err = w.schedule.DueStores(ctx, time.Now())
			return err
		})
		if len(stores) > 0 {
			busyAt = time.Now()
		}
		d.openLanes(ctx, d.wakeLanes(stores))
		d.beat(ctx)
		select {
		case <-time.After(max(tick, time.Duration(len(stores))*restPerStore, min(time.Since(busyAt)/50, maxRest))):
		case <-ctx.Done():
			return
		}
	}
}

// beat keeps the role from counting as stalled.
func (d *dispatcher) beat(ctx context.Context) {
	if time.Since(d.beatAt) >= d.pipeline.ProgressInterval() {
		d.beatAt = time.Now()
		_ = d.schedule.Beat(ctx) // A Redis that takes no beat takes no claim either, which is a stall.
	}
}

// wakeLanes tells the stores' lanes that there may be work, and gives the stores that have no lane.
func (d *dispatcher) wakeLanes(stores []string) (unserved []string) {
	for _, store := range stores {
		if open, found := d.lanes.Load(store); found {
			open.(*lane).wake()
		} else {
			unserved = append(unserved, store)
		}
	}
	return unserved
}

// openLanes serves each store on the account of one of the users who wait for it.
// One whose users have all used up their shares is looked at again after the next tick.
func (d *dispatcher) openLanes(ctx context.Context, stores []string) {
	var waiting map[string][]schedule.User
	d.persist(ctx, func(ctx context.Context) (err error) {
		waiting, err = d.schedule.Waiting(ctx, time.Now(), stores...)
		return err
	})
	crowded := false
	for _, store := range stores {
		release, ok := acquireForAny(d.slots.stores, waiting[store])
		if !ok {
			crowded = true
			continue
		}
		opened := newLane(d.worker, store, waiting[store])
		d.lanes.Store(store, opened)
		d.running.Go(func() {
			defer d.lanes.Delete(store)
			defer release()
			opened.serve(ctx)
		})
	}
	d.slots.crowded.Store(crowded)
}
