package dedup

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// Observe makes every decision of dedup on one observation, which was published at a time.
// The outage, if any, comes after the result.
func (r Rules) Observe(seen *state.LastCheck, observation *schemas.Observation, published, now time.Time) (Result, *schemas.Outage) {
	steppedBack := FollowClock(seen, observation, published, now)
	outage := r.Track(seen, observation)
	result := Decide(seen, observation)
	if steppedBack {
		result.MarkClockStep()
	}
	return result, outage
}
