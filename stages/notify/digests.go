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

// followLife outlasts a digest's messages, and a watch's rest with the retries that follow it.
const followLife = 3 * 24 * time.Hour

// failureRuns is keyed by watch and kind. The gate reads it, to pace what it offers to channels that keep failing.
var failureRuns = pipeline.Table[*state.FailureRun]{Stage: SendName, Name: "failures"}

// followDigests learns from a batch which alerts have reached their users, and has those that cannot matched afresh.
// It goes by the topic alone, the stage's own outcomes included, so a replay or a restore comes to the same.
func followDigests(ctx context.Context, batch *deliveryBatch) error {
	var keys []string
	for _, record := range batch.Records {
		if key := digestKeyOf(record.Event); key != "" && (len(keys) == 0 || keys[len(keys)-1] != key) {
			keys = append(keys, key)
		}
	}
	digests, err := Digests.Load(ctx, batch.Tx, keys)
	if err != nil {
		return err
	}
	var failed, lostDigests []*schemas.Outcome
	for _, record := range batch.Records {
		key, outcome := digestKeyOf(record.Event), record.Event.GetOutcome()
		if key != "" && digests[key] == nil && outcome.GetDisposition() == schemas.Disposition_DISPOSITION_SENDING {
			digests[key] = &state.Digest{}
		}
		digest := digests[key]
		if digest == nil {
			continue
		}
		Digests.Put(batch.Tx, key, digest)
		if outcome == nil {
			rules.RecordMessage(digest, record.Event.GetMessage())
			continue
		}
		switch rules.RecordOutcome(digest, outcome) {
		case rules.Reached:
			failureRuns.Delete(batch.Tx, toldKeyOf(outcome.GetAlert()))
		case rules.Lost:
			rematch(batch.Tx, outcome.GetAlert())
			if outcome.GetDisposition() == schemas.Disposition_DISPOSITION_FAILED {
				failed = append(failed, outcome)
			}
		case rules.Unsettled:
		}
		if len(digest.GetUnreached()) == 0 {
			delete(digests, key)
			Digests.Delete(batch.Tx, key)
			if !digest.GetReached() {
				lostDigests = append(lostDigests, outcome)
			}
		}
	}
	if err := noteFailures(ctx, batch.Tx, failed); err != nil {
		return err
	}
	return rememberLost(ctx, batch.Tx, lostDigests)
}

// digestKeyOf is empty for an event that says nothing of a digest.
func digestKeyOf(event *schemas.DeliveryEvent) string {
	if message := event.GetMessage(); message != nil {
		return rules.DigestKey(message.GetUserId(), message.GetCreatedAtMs())
	}
	return rules.DigestKeyOf(event.GetOutcome())
}

func noteFailures(ctx context.Context, tx *pipeline.Tx, failed []*schemas.Outcome) error {
	keys := make([]string, len(failed))
	for i, outcome := range failed {
		keys[i] = toldKeyOf(outcome.GetAlert())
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

// readFailures gives the runs of failures of some alerts' watches, by alert id.
func readFailures(ctx context.Context, p *pipeline.Pipeline, alerts []*schemas.Alert) (map[uint64]*state.FailureRun, error) {
	lookups := make([]pipeline.Lookup, len(alerts))
	for i, alert := range alerts {
		lookups[i] = pipeline.Lookup{Route: ident.Format(alert.GetUserId()), Key: toldKeyOf(alert)}
	}
	runs, err := failureRuns.Peek(ctx, p, lookups)
	byAlert := map[uint64]*state.FailureRun{}
	for i, run := range runs {
		if run != nil {
			byAlert[alerts[i].GetId()] = run
		}
	}
	return byAlert, err
}

// sweepFailures ends the runs of watches that have no more to tell.
func sweepFailures(_ context.Context, page *pipeline.Page[*state.FailureRun]) error {
	for key, run := range page.Values {
		if page.Now.Sub(time.UnixMilli(run.GetFailedAtMs())) > followLife {
			failureRuns.Delete(page.Tx, key)
		}
	}
	return nil
}

// sweepDigests ends the digests whose last outcomes were lost with a part of the topic.
func sweepDigests(_ context.Context, page *pipeline.Page[*state.Digest]) error {
	for key := range page.Values {
		if page.Now.Sub(rules.DigestTime(key)) > followLife {
			Digests.Delete(page.Tx, key)
		}
	}
	return nil
}
