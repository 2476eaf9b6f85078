package fetch

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// recordBatch is the most checks that wait to be published.
const recordBatch = 256

// finished is a task that was checked and is still leased.
type finished struct {
	task schedule.Task
	report
}

// record publishes and completes checks, all that are waiting at a time. A task
// is completed only once the broker has its observations: a crash in between
// repeats a check, where the other order would hide a price behind a 304.
func (w *worker) record(ctx context.Context) {
	for first := range w.finished {
		batch := []finished{first}
		for range len(w.finished) {
			batch = append(batch, <-w.finished)
		}
		if w.persist(ctx, func(ctx context.Context) error { return w.publish(ctx, batch) }) {
			w.persist(ctx, func(ctx context.Context) error { return w.complete(ctx, batch) })
		}
	}
}

func (w *worker) publish(ctx context.Context, batch []finished) error {
	var observations []*schemas.Observation
	for i := range batch {
		w.dropInvalid(&batch[i])
		observations = append(observations, batch[i].observations...)
	}
	if _, err := pipeline.Observations.Publish(ctx, w.pipeline, observations...); err != nil {
		return err
	}
	for _, observation := range observations {
		w.metrics.checks.WithLabelValues(enum.Name(observation.GetStatus())).Inc()
	}
	return nil
}

// dropInvalid fails a check that has an observation which the topic refuses. No retry could publish
// that one, and all other checks would wait behind it.
func (w *worker) dropInvalid(check *finished) {
	var valid []*schemas.Observation
	for _, observation := range check.observations {
		err := pipeline.Observations.Check(w.pipeline, observation)
		if err == nil {
			valid = append(valid, observation)
			continue
		}
		w.logger.Warn("an observation is invalid, so its check counts as failed",
			"store", check.task.Store, "item", check.task.ItemID, "cause", err)
		if check.task.Flight != nil {
			continue // The route's round goes on with its other dates.
		}
		// The new memo's validators would vouch for a price that nobody was told.
		check.began, check.finding, check.memo = time.Now(), polling.Failed, check.task.Memo
		page := unreadable("what was read is unusable: " + err.Error())
		failure := observe(check.task, check.began, int(observation.GetHttpStatus()), page)
		if pipeline.Observations.Check(w.pipeline, failure) == nil {
			valid = append(valid, failure)
		}
	}
	check.observations = valid
}

func (w *worker) complete(ctx context.Context, batch []finished) error {
	if err := w.replan(ctx, batch); err != nil {
		return err
	}
	spans := make([]catalog.Span, len(batch))
	for i, check := range batch {
		spans[i].SubjectID = check.task.ItemID
		if check.price != nil { // Otherwise the span is from 0 to 0, where no target lies.
			spans[i].From, spans[i].To = polling.Near(check.price.TenThousandths())
		}
	}
	nearTargets, err := w.catalog.CountTargets(ctx, spans)
	if err != nil {
		return err
	}
	outcomes := make([]schedule.Outcome, len(batch))
	for i, check := range batch {
		outcomes[i] = schedule.Outcome{
			Task:        check.task,
			Began:       check.began,
			Finding:     check.finding,
			RetryAt:     check.busyUntil,
			Due:         check.due,
			NearTargets: nearTargets[i],
			Memo:        check.memo,
		}
	}
	return w.schedule.Complete(ctx, outcomes)
}
