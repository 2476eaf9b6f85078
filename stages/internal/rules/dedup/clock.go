package dedup

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/clock"
)

// FollowClock keeps a time from a wrong clock from making every later reading late. It comes before Track and
// Decide, and reports whether it moved the time of the item's last price back, which the guard must be told.
func FollowClock(seen *state.LastCheck, observation *schemas.Observation, published, now time.Time) (steppedBack bool) {
	arrival := clock.Arrival{
		Source:      observation.GetSource(),
		ObservedMs:  observation.GetObservedAtMs(),
		PublishedMs: published.UnixMilli(),
		NowMs:       now.UnixMilli(),
	}
	justBefore := arrival.ObservedMs - 1
	if arrival.SteppedBackFrom(seen.GetCheckedAtMs()) {
		seen.CheckedAtMs = justBefore
		// The start of an outage that was reported names it, and so must not change.
		if !seen.GetReported() {
			seen.FailingSinceMs = min(seen.GetFailingSinceMs(), justBefore)
		}
	}
	if !observation.GetStatus().Succeeded() || !arrival.SteppedBackFrom(seen.GetPricedAtMs()) {
		return false
	}
	seen.PricedAtMs, seen.TiedHashes = justBefore, nil
	seen.ChangedAtMs = min(seen.GetChangedAtMs(), justBefore)
	return true
}

// MarkClockStep passes on that FollowClock moved the item's times back for this observation.
func (r Result) MarkClockStep() {
	if r.Change != nil {
		r.Change.ClockSteppedBack = true
	}
	if r.Check != nil {
		r.Check.ClockSteppedBack = true
	}
}
