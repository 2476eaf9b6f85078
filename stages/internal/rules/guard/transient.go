package guard

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// isTransient reports whether an accepted price has not been seen to last. Nothing is measured from such a price:
// if it was a stray reading, the return to the real price would look like a drop.
func isTransient(reading *state.Reading) bool { return reading.GetTransientUntilMs() != 0 }

// markIfTransientRise makes a rise that is accepted at once transient until it is read again. A clear return to a
// price that the item has had is believed without that, and so is the rise of a fare.
func markIfTransientRise(item *state.GuardItem, reading *state.Reading) {
	from, to := minorOf(confirmedOf(item)), minorOf(reading)
	isReturn := isKnownOffer(item, reading) && roseOver(from, to, alternationPercent)
	if to > from && isBuyable(reading) && !isReturn && !isFare(reading) {
		reading.TransientUntilMs = reading.GetAtMs() + 1
	}
}

// endTransience clears the current price's mark if the change that ends the price shows that it was real.
func endTransience(item *state.GuardItem, next *state.Reading, change *schemas.Change) {
	current := item.GetAccepted()
	if !isTransient(current) || item.GetHeld() != nil {
		return
	}
	hasLasted := change.GetLastPricedAtMs() >= current.GetTransientUntilMs()
	keepsRising := !current.GetImplausible() && isComparable(current, next) && minorOf(next) >= minorOf(current)
	// After a step of the clock there is no way to know how long the price lasted.
	if hasLasted || keepsRising || change.GetClockSteppedBack() {
		current.TransientUntilMs = 0
	}
}
