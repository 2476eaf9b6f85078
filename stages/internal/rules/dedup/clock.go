package dedup

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/clock"
)

// FollowClock keeps a time from a clock that ran ahead from making every later reading late. Call it before
// TrackOutage and Decide. It reports whether it moved the time of the item's last price back, in which case the
// result of Decide needs MarkClockStep.
func FollowClock(last *state.LastCheck, observation *schemas.Observation, published, now time.Time) (steppedBack bool) {
	arrival := clock.Arrival{
		Source:      observation.GetSource(),
		ObservedMs:  observation.GetObservedAtMs(),
		PublishedMs: published.UnixMilli(),
		NowMs:       now.UnixMilli(),
	}
	justBeforeMs := arrival.ObservedMs - 1
	if arrival.SteppedBackFrom(last.GetCheckedAtMs()) {
		last.CheckedAtMs = justBeforeMs
		// A reported outage is identified by its start, which therefore must not change.
		if !last.GetReported() {
			last.FailingSinceMs = min(last.GetFailingSinceMs(), justBeforeMs)
		}
	}
	if !observation.GetStatus().Succeeded() || !arrival.SteppedBackFrom(last.GetPricedAtMs()) {
		return false
	}
	last.PricedAtMs = justBeforeMs
	last.ChangedAtMs = min(last.GetChangedAtMs(), justBeforeMs)
	last.TiedHashes = nil
	return true
}

// MarkClockStep flags the result, so that the guard moves the item's times back as FollowClock did.
func (r Result) MarkClockStep() {
	if r.Change != nil {
		r.Change.ClockSteppedBack = true
	}
	if r.Check != nil {
		r.Check.ClockSteppedBack = true
	}
}
