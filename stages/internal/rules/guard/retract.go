package guard

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// retractCurrent takes the current price back out of history. The confirmed price before it becomes current again.
func (j *Judge) retractCurrent(item *state.GuardItem, verdict schemas.Verdict, reason string) {
	j.reject(item, item.GetAccepted(), verdict, reason)
	item.Accepted = item.GetPrevious()
	item.Previous = nil
	item.LowestUnconfirmed = nil
}

// retractWrongFirstPrice retracts an unconfirmed first price, of the item or of a seller, that the next price refutes.
func (j *Judge) retractWrongFirstPrice(item *state.GuardItem, next *state.Reading) {
	current := item.GetAccepted()
	isFirst := hasDeadline(current) && !isComparable(item.GetPrevious(), current)
	if isFirst && j.Rules.refutesFirstPrice(current, next) {
		j.retractCurrent(item, schemas.Verdict_VERDICT_GLITCH, ReasonGlitch)
	}
}

// refutesFirstPrice reports whether the next price shows that a first price was a glitch.
func (r Rules) refutesFirstPrice(first, next *state.Reading) bool {
	from, to := minorOf(first), minorOf(next)
	switch {
	case currencyOf(first) != currencyOf(next):
		return false
	case !isComparable(first, next):
		return roseOver(from, to, extremePercent) // Sellers' prices differ widely.
	default:
		// A fall must be extreme, since a real first price is often followed by a real sale.
		return roseOver(from, to, r.HoldPercent) || fellOver(from, to, extremePercent)
	}
}

// retractBouncedFare retracts a confirmed fall of a fare that is soon back up by at least half of the fall.
func (j *Judge) retractBouncedFare(item *state.GuardItem, next *state.Reading) {
	low, before := item.GetAccepted(), item.GetPrevious()
	hadFallen := minorOf(low) < minorOf(before)
	isSoon := next.GetAtMs()-low.GetAtMs() <= j.Rules.FareBounce.Milliseconds()
	isHalfwayBack := 2*minorOf(next) >= minorOf(low)+minorOf(before)
	if isFare(next) && hadFallen && isSoon && isHalfwayBack {
		j.retractCurrent(item, schemas.Verdict_VERDICT_GLITCH, ReasonBounced)
	}
}

// retractSharedMisread retracts a shared misread that was accepted just before the pause. It is called when the item
// changes, which shows that the price has gone.
func (j *Judge) retractSharedMisread(item *state.GuardItem) {
	pause, current := j.latestPause(), item.GetAccepted()
	if item.GetHeld() != nil || item.GetPrevious() == nil || !isSharedMisread(pause, current) {
		return
	}
	beforePauseMs := pause.GetSinceMs() - current.GetAtMs()
	if beforePauseMs >= 0 && beforePauseMs <= j.Rules.Window.Milliseconds() {
		j.retractCurrent(item, schemas.Verdict_VERDICT_DISCARDED, ReasonMisread)
	}
}
