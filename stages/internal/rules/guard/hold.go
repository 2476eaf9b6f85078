package guard

import (
	"cmp"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// hold keeps a reading out of sight until it is confirmed.
func (s *Judge) hold(item *state.GuardItem, seen *state.Reading) {
	item.Held, item.HoldState = seen, state.HoldState_HOLD_STATE_UNCONFIRMED
	s.emit(item, seen, schemas.Verdict_VERDICT_HELD, seen.GetReason())
}

// dropHeld ends a hold because another reading contradicts it.
func (s *Judge) dropHeld(item *state.GuardItem) {
	switch held := item.GetHeld(); {
	case held == nil || item.GetHoldState() == state.HoldState_HOLD_STATE_DISCARDED:
	case item.GetHoldState() == state.HoldState_HOLD_STATE_UNCONFIRMED:
		s.reject(item, held, schemas.Verdict_VERDICT_GLITCH, ReasonGlitch)
	default:
		s.reject(item, held, schemas.Verdict_VERDICT_DISCARDED, ReasonSuperseded)
	}
	item.Held, item.HoldState = nil, state.HoldState_HOLD_STATE_UNCONFIRMED
}

// supersedeHeld ends a hold that another reading carries on. If it has lasted, it was real, and goes to history without alerting.
func (s *Judge) supersedeHeld(item *state.GuardItem, hasLasted bool) {
	switch held := item.GetHeld(); {
	case held == nil || item.GetHoldState() == state.HoldState_HOLD_STATE_DISCARDED:
	case hasLasted && !held.GetImplausible() && item.GetHoldState() != state.HoldState_HOLD_STATE_QUARANTINED:
		s.emit(item, held, schemas.Verdict_VERDICT_LATE, ReasonConfirmed)
	default:
		s.reject(item, held, schemas.Verdict_VERDICT_DISCARDED, ReasonSuperseded)
	}
	item.Held, item.HoldState = nil, state.HoldState_HOLD_STATE_UNCONFIRMED
}

// acceptRise accepts a sane rise that lasted, but that a pause kept waiting until the next change.
// Without it, watches would take the next deal for the one that they were told of.
func (s *Judge) acceptRise(item *state.GuardItem, lastSeenAtMs int64) {
	held, firm := item.GetHeld(), firmOf(item)
	if held == nil || isTrusted(item) || item.GetHoldState() == state.HoldState_HOLD_STATE_DISCARDED {
		return
	}
	isRise := held.GetOffer().GetPrice().GetCurrency() == firm.GetOffer().GetPrice().GetCurrency() && minorOf(held) > minorOf(firm)
	// A fault that raises prices can make a deep sale pass for its end, but raises the list price too.
	isSaleEnd := held.GetMove() == nil && !fellOver(held.GetOffer().GetListPrice().GetMinor(), item.GetRegularMinor(), s.Rules.HoldPercent)
	// A new price must also have outlasted any glitch, which on top of the fault could look like anything.
	hasOutlasted := float64(lastSeenAtMs-held.GetAtMs()) >= implausibleWait*float64(s.Rules.ConfirmAfter.Milliseconds())
	isSane := isKnown(item, held) || (hasOutlasted && (isSaleEnd || s.Rules.isNear(firm, held)))
	isShared := isSharedMisread(cmp.Or(s.Health.GetPause(), s.Evidence.GetEnded()), held)
	if isRise && isSane && !isShared && lastSeenAtMs >= s.deadline(item, held) {
		s.release(item)
	}
}

// seeAgain takes in a successful check that found the item's last reading unchanged.
// Later stages know that the price stood at knownAtMs.
func (s *Judge) seeAgain(item *state.GuardItem, check *schemas.Check, knownAtMs int64) {
	at, held, pending := check.GetObservedAtMs(), item.GetHeld(), pendingOf(item)
	was := s.Rules.moveOf(item, at)
	if item.GetPriceLost() {
		item.PriceLost = false
		s.edit(item)
	}
	s.sample(item, check.GetSource(), at, was, s.Rules.moveOf(item, at))
	if pending == nil {
		s.noteFall(check.GetSource(), false)
	}

	again := &state.Reading{AtMs: at, Source: check.GetSource()}
	switch {
	case held == nil:
		s.stand(item, again, knownAtMs)
	case item.GetHoldState() != state.HoldState_HOLD_STATE_QUARANTINED && s.confirm(item, again):
		s.stand(item, again, held.GetAtMs())
	}
}

// confirm takes a reading as the second of the one that waits, and reports whether that is now accepted.
func (s *Judge) confirm(item *state.GuardItem, again *state.Reading) bool {
	pending := pendingOf(item)
	if !s.paused() && !confirms(again, pending.GetDeadlineMs()) {
		s.recheck(item, pending, pending.GetDeadlineMs())
		return false
	}
	s.edit(item)
	switch {
	case s.isVouchedFor(item, pending):
		s.release(item)
		return true
	case s.paused():
		s.impound(item)
	case item.GetHoldState() == state.HoldState_HOLD_STATE_UNCONFIRMED:
		s.await(item)
	}
	return false
}

// stand notes that the price that is shown was seen again. History hears of it once a day.
func (s *Judge) stand(item *state.GuardItem, again *state.Reading, knownAtMs int64) {
	accepted := item.GetAccepted()
	if accepted.GetDeadlineMs() != 0 {
		if !s.confirm(item, again) {
			return
		}
		knownAtMs = min(knownAtMs, accepted.GetAtMs())
	}
	if accepted != nil && again.GetAtMs()/dayMs > knownAtMs/dayMs {
		standing := &state.Reading{Offer: accepted.GetOffer(), AtMs: again.GetAtMs(), Source: again.GetSource()}
		s.emit(item, standing, schemas.Verdict_VERDICT_STANDING, "")
	}
}

// release accepts the reading that waits.
func (s *Judge) release(item *state.GuardItem) { s.accept(item, pendingOf(item), ReasonConfirmed) }
