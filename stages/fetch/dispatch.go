package fetch

import (
	"context"
	"sync"
	"time"

	"github.com/pricetide/pricetide/internal/rules/polling"
	"github.com/pricetide/pricetide/internal/schedule"
	"github.com/pricetide/pricetide/schemas"
)

// A worker looks for work after a tick. The longer it has found none, the longer it rests, up to maxRest.
const (
	tick    = 100 * time.Millisecond
	maxRest = 500 * time.Millisecond
)

// restPerStore slows the listing of a long backlog of stores, which would otherwise cost its square.
const restPerStore = 100 * time.Microsecond

// checkFunc does one task. It is all that depends on the kind of source.
type checkFunc func(context.Context, schedule.Task) report

// report is what came of a task.
type report struct {
	// observations is empty if the store was not asked.
	observations []*schemas.Observation
	began        time.Time
	finding      polling.Finding
	// price is the item's last known one, if any.
	price *schemas.Money
	memo  []byte
	// platform is the kind of feed that the page points to, if any.
	platform string
	// busyUntil is set if the store cannot be asked before then.
	busyUntil time.Time
	// due, if set, is when the next check is.
	due time.Time
	// completed is set if the task counts as done even without observations.
	completed bool
	// outage is a fault of our own servers that kept the store from being asked.
	outage error
}

// dispatch keeps a goroutine serving each store that has work, until ctx ends.
func (w *worker) dispatch(ctx context.Context) {
	var (
		lanes   sync.WaitGroup
		serving sync.Map // Of store names.
	)
	defer lanes.Wait()
	for busyAt := time.Now(); ; {
		var stores []string
		w.persist(ctx, func(ctx context.Context) (err error) {
			stores, err = w.schedule.DueStores(ctx, time.Now())
			return err
		})
		for _, store := range stores {
			busyAt = time.Now()
			if _, served := serving.LoadOrStore(store, true); !served {
				lanes.Go(func() {
					defer serving.Delete(store)
					newLane(w, store).serve(ctx)
				})
			}
		}
		select {
		case <-time.After(max(tick, time.Duration(len(stores))*restPerStore, min(time.Since(busyAt)/50, maxRest))):
		case <-ctx.Done():
			return
		}
	}
}

// do checks a task and passes it on. It gives how long the request waited to be sent.
func (w *worker) do(ctx context.Context, task schedule.Task) (waited time.Duration) {
	w.metrics.inFlight.Inc()
	defer w.metrics.inFlight.Dec()
	started := time.Now()
	// The last part of the lease is for publishing.
	checkCtx, cancel := context.WithDeadline(ctx, task.Expires.Add(-w.lease/5))
	defer cancel()
	result := w.check(checkCtx, task)

	if result.outage != nil {
		w.metrics.retries.Inc()
		w.logger.Warn("a check was put back and will be retried", "store", task.Store, "cause", result.outage)
	}
	if !result.busyUntil.IsZero() {
		w.metrics.parks.Inc()
		w.persist(ctx, func(ctx context.Context) error {
			return w.schedule.Park(ctx, time.Now(), task.Store, result.busyUntil)
		})
	}
	if len(result.observations) == 0 && !result.completed {
		w.persist(ctx, func(ctx context.Context) error { return w.schedule.Release(ctx, []schedule.Task{task}) })
		return time.Until(result.busyUntil)
	}
	w.metrics.checkSeconds.Observe(time.Since(started).Seconds())
	// While the broker is down this blocks, which stops further requests.
	select {
	case w.finished <- finished{task, result}:
	case <-ctx.Done():
	}
	if result.completed && !result.busyUntil.IsZero() {
		return soon // A busy provider narrows the lane.
	}
	return result.began.Sub(started)
}
