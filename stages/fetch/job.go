package fetch

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
)

// checkFunc does one job, and gives a report for each of its tasks. It is all that depends on the kind of source.
type checkFunc func(context.Context, schedule.Job) []report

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

func (r report) isDone() bool { return len(r.observations) > 0 || r.completed }

// do checks a job and passes its tasks on. It gives how long the request waited to be sent.
func (w *worker) do(ctx context.Context, job schedule.Job) (waited time.Duration) {
	w.metrics.inFlight.Inc()
	defer w.metrics.inFlight.Dec()
	started := time.Now()
	// The last part of the lease is for publishing.
	checkCtx, cancel := context.WithDeadline(ctx, job[0].Expires.Add(-w.lease/5))
	defer cancel()
	reports := w.checkSafely(checkCtx, job)

	w.heed(ctx, job[0].Store, reports)
	var unchecked []schedule.Task
	for i, result := range reports {
		if !result.isDone() {
			unchecked = append(unchecked, job[i])
			continue
		}
		w.metrics.checkSeconds.Observe(time.Since(started).Seconds())
		// While the broker is down this blocks, which stops further requests.
		select {
		case w.finished <- finished{job[i], result}:
		case <-ctx.Done():
		}
	}
	w.persist(ctx, func(ctx context.Context) error { return w.schedule.Release(ctx, unchecked) })

	switch first := reports[0]; {
	case !first.isDone():
		return time.Until(first.busyUntil)
	case first.completed && !first.busyUntil.IsZero():
		return soon // A busy provider narrows the lane.
	default:
		return first.began.Sub(started)
	}
}

// checkSafely turns a panic into failed checks, so that no page, feed or provider's reply can end the process.
func (w *worker) checkSafely(ctx context.Context, job schedule.Job) (reports []report) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		w.logger.Error("a check failed on a fault in pricetide: please report it",
			"store", job[0].Store, "item", job[0].ItemID, "cause", clip(fmt.Sprint(cause)),
			"stack", string(debug.Stack()))
		reports = make([]report, len(job))
		for i, task := range job {
			reports[i] = report{began: time.Now(), finding: polling.Failed, memo: task.Memo, completed: true}
			if task.Flight == nil { // A route is not an item, so nothing can be observed of it.
				page := unreadable(fmt.Sprintf("reading the page failed: %v", cause))
				reports[i].observations = []*schemas.Observation{observe(task, reports[i].began, 0, page)}
			}
		}
	}()
	return w.check(ctx, job)
}

// heed parks a store for as long as any of the reports asks.
func (w *worker) heed(ctx context.Context, store string, reports []report) {
	var longest report
	for _, result := range reports {
		if result.busyUntil.After(longest.busyUntil) {
			longest = result
		}
	}
	if longest.outage != nil {
		w.metrics.retries.Inc()
		w.logger.Warn("a check was put back and will be retried", "store", store, "cause", longest.outage)
	}
	if !longest.busyUntil.IsZero() {
		w.metrics.parks.Inc()
		w.persist(ctx, func(ctx context.Context) error {
			return w.schedule.Park(ctx, time.Now(), store, longest.busyUntil)
		})
	}
}
