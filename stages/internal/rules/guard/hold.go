package guard

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// hold keeps a reading from being shown until it is confirmed.
func (j *Judge) hold(item *state.GuardItem, reading *state.Reading) {
	item.Held = reading
	item.HoldState = unconfirmed
	j.emitVerdict(item, reading, schemas.Verdict_VERDICT_HELD, reading.GetReason())
}

// dropHeld ends the item's hold, if it has one, because a new reading contradicts the held one.
func (j *Judge) dropHeld(item *state.GuardItem) {
	switch held := item.GetHeld(); {
	case held == nil, item.GetHoldState() == discarded:
		// No reading is left without a verdict.
	case item.GetHoldState() == unconfirmed:
		j.reject(item, held, schemas.Verdict_VERDICT_GLITCH, ReasonGlitch)
	default:
		j.reject(item, held, schemas.Verdict_VERDICT_DISCARDED, ReasonSuperseded)
	}
	clearHeld(item)
}

// supersedeHeld ends the item's hold, if it has one, because a new reading continues its wait. A held price that has
// lasted was real, and goes to history without alerting.
func (j *Judge) supersedeHeld(item *state.GuardItem, hasLasted bool) {
	switch held := item.GetHeld(); {
	case held == nil, item.GetHoldState() == discarded:
		// No reading is left without a verdict.
	case hasLasted && !held.GetImplausible() && item.GetHoldState() != quarantined:
		j.emitVerdict(item, held, schemas.Verdict_VERDICT_LATE, ReasonConfirmed)
	default:
		j.reject(item, held, schemas.Verdict_VERDICT_DISCARDED, ReasonSuperseded)
	}
	clearHeld(item)
}
