package guard

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

// whyHoldFare gives a reason for any change of a fare that could alert. Ghost fares come in every size.
func whyHoldFare(accepted, seen *state.Reading) string {
	old, now := accepted.GetOffer().GetFare(), seen.GetOffer().GetFare()
	switch {
	case now == nil:
		return ""
	case minorOf(seen) < minorOf(accepted):
		return ReasonFareDrop
	case fare.IsUpgrade(old, now), old.GetStale() && !now.GetStale():
		return ReasonBetterFare
	default:
		return ""
	}
}

// retractBounce makes a glitch of a confirmed fare that is soon back up by at least half of its drop.
func (s *Judge) retractBounce(item *state.GuardItem, seen *state.Reading) {
	low, before := item.GetAccepted(), item.GetPrevious()
	isSoon := seen.GetAtMs()-low.GetAtMs() <= s.Rules.FareBounce.Milliseconds()
	if seen.GetOffer().GetFare() != nil && isSoon && minorOf(low) < minorOf(before) && 2*minorOf(seen) >= minorOf(low)+minorOf(before) {
		s.retract(item, schemas.Verdict_VERDICT_GLITCH, ReasonBounced)
	}
}
