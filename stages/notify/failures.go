package notify

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
)

// recordFailures extends the run of failures of each outcome's watch.
func recordFailures(ctx context.Context, tx *pipeline.Tx, failed []*schemas.Outcome) error {
	keys := make([]string, len(failed))
	for i, outcome := range failed {
		keys[i] = watchKey(outcome.GetAlert())
	}
	runs, err := failureRuns.Load(ctx, tx, keys)
	if err != nil {
		return err
	}
	for i, key := range keys {
		if runs[key] == nil {
			runs[key] = &state.FailureRun{}
		}
		rules.NoteFailure(runs[key], failed[i])
		failureRuns.Put(tx, key, runs[key])
	}
	return nil
}

// readFailures gives the gather stage the runs of failures of some alerts' watches, by alert id.
func readFailures(
	ctx context.Context, p *pipeline.Pipeline, alerts []*schemas.Alert,
) (map[uint64]*state.FailureRun, error) {
	lookups := make([]pipeline.Lookup, len(alerts))
	for i, alert := range alerts {
		lookups[i] = pipeline.Lookup{Route: ident.Format(alert.GetUserId()), Key: watchKey(alert)}
	}
	runs, err := failureRuns.Peek(ctx, p, lookups)
	if err != nil {
		return nil, err
	}
	byAlert := map[uint64]*state.FailureRun{}
	for i, run := range runs {
		if run != nil {
			byAlert[alerts[i].GetId()] = run
		}
	}
	return byAlert, nil
}

// sweepFailures deletes the runs of watches that have stopped alerting.
func sweepFailures(_ context.Context, page *pipeline.Page[*state.FailureRun]) error {
	for key, run := range page.Values {
		if page.Now.Sub(time.UnixMilli(run.GetFailedAtMs())) > digestLife {
			failureRuns.Delete(page.Tx, key)
		}
	}
	return nil
}
