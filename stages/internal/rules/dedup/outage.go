package dedup

import (
	"cmp"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/schemas"
)

// Rules say how many checks in a row must fail, and for how long, before an item's watchers are alerted.
type Rules config.Notify

// Track follows an item's run of failed checks, and gives its outage as it begins and as it ends.
// It comes before Decide, which makes the observation an old one.
func (r Rules) Track(seen *state.LastCheck, observation *schemas.Observation) *schemas.Outage {
	at, status := observation.GetObservedAtMs(), observation.GetStatus()
	isRead := status.Succeeded() || observation.GetSoldOut()
	// A date with no fare is no fault of a watch, and a provider's faults are the operator's to mend.
	if observation.GetItem().GetFlight() != nil || at <= seen.GetCheckedAtMs() || (isRead && seen.GetFailures() == 0) {
		return nil
	}
	if observation.GetSoldOut() {
		status = schemas.Status_STATUS_UNCHANGED // A page that says "sold out" works, though it has no price.
	}
	outage := &schemas.Outage{Item: observation.GetItem(), SinceMs: cmp.Or(seen.GetFailingSinceMs(), at), Status: status, Cause: observation.GetCause()}
	wasReported := seen.GetReported()
	if isRead {
		seen.Failures, seen.FailingSinceMs, seen.Reported = 0, 0, false
	} else {
		seen.Failures, seen.FailingSinceMs = seen.GetFailures()+1, outage.GetSinceMs()
		isFinal := status == schemas.Status_STATUS_DISALLOWED || status == schemas.Status_STATUS_GONE
		seen.Reported = wasReported || isFinal || (int(seen.GetFailures()) >= r.FailingChecks && at-outage.GetSinceMs() >= r.FailingAfter.Milliseconds())
	}
	if seen.GetReported() == wasReported {
		return nil
	}
	return outage
}
