package dedup

import (
	"cmp"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// TrackOutage follows an item's run of failed checks. It gives an outage when the run has become long enough to
// report, and again when it ends. Call it before Decide, after which the observation no longer counts as new.
func (r Rules) TrackOutage(last *state.LastCheck, observation *schemas.Observation) *schemas.Outage {
	atMs := observation.GetObservedAtMs()
	// A date with no fare is no fault of a watch, and a provider's faults are the operator's to mend.
	if observation.GetItem().GetFlight() != nil || atMs <= last.GetCheckedAtMs() {
		return nil
	}
	status := observation.GetStatus()
	if observation.GetSoldOut() {
		status = schemas.Status_STATUS_UNCHANGED // A page that says "sold out" works, though it has no price.
	}
	if status.Succeeded() && last.GetFailures() == 0 {
		return nil
	}

	sinceMs := cmp.Or(last.GetFailingSinceMs(), atMs)
	wasReported := last.GetReported()
	if status.Succeeded() {
		last.Failures = 0
		last.FailingSinceMs = 0
		last.Reported = false
	} else {
		last.Failures++
		last.FailingSinceMs = sinceMs
		last.Reported = wasReported || r.isOutage(last, status, atMs)
	}
	if last.GetReported() == wasReported {
		return nil
	}
	return &schemas.Outage{Item: observation.GetItem(), SinceMs: sinceMs, Status: status, Cause: observation.GetCause()}
}

// isOutage reports whether a run of failures, whose latest has the given status and time, is worth an alert.
func (r Rules) isOutage(last *state.LastCheck, status schemas.Status, atMs int64) bool {
	isPermanent := status == schemas.Status_STATUS_DISALLOWED || status == schemas.Status_STATUS_GONE
	hasFailedOften := int(last.GetFailures()) >= r.FailingChecks
	hasFailedLong := atMs-last.GetFailingSinceMs() >= r.FailingAfter.Milliseconds()
	return isPermanent || (hasFailedOften && hasFailedLong)
}
