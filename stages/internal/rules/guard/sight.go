package guard

import (
	"slices"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// sight judges a reading that differs from the item's last.
func (s *Judge) sight(item *state.GuardItem, seen *state.Reading) {
	was := s.Rules.moveOf(item, seen.GetAtMs())
	seen.Move = classify(item, seen)
	if s.isStillMisread(item.GetHeld(), seen) {
		seen.Move = item.GetHeld().GetMove()
	}
	item.ChangedAtMs, item.PriceLost = seen.GetAtMs(), false
	if isPolled(seen.GetSource()) {
		s.sample(item, seen.GetSource(), seen.GetAtMs(), was, seen.GetMove())
	} else {
		s.observe(item.GetItem().GetId(), seen.GetAtMs(), was, seen.GetMove())
	}

	accepted := item.GetAccepted()
	if accepted != nil && accepted.GetOffer().Hash() == seen.GetOffer().Hash() {
		s.dropHeld(item)
		accepted.Offer = seen.GetOffer() // Its coupon may be new.
		s.stand(item, seen, 0)
		return
	}
	s.confirmByLower(item, seen)
	if s.paused() {
		s.dropHeld(item)
		s.quarantine(item, seen)
		return
	}
	s.judge(item, seen)
}

// confirmByLower takes a still lower price as the second reading of a fall. It must then last in its turn.
func (s *Judge) confirmByLower(item *state.GuardItem, seen *state.Reading) {
	pending := pendingOf(item)
	isFall := minorOf(pending) < minorOf(firmOf(item)) || pending == item.GetAccepted()
	isLower := isComparable(pending.GetOffer(), seen.GetOffer()) && minorOf(seen) < minorOf(pending) && seen.GetOffer().Buyable()
	// A first price that is followed by a far lower one may itself have been the mistake.
	isDoubtful := firmOf(item) == nil && !s.Rules.isNear(pending, seen)
	if isTrusted(item) && isFall && isLower && !isDoubtful && confirms(seen, pending.GetDeadlineMs()) && s.isVouchedFor(item, pending) {
		s.release(item)
	}
}

// judge gives the first verdict on a reading, in a store that is not paused.
func (s *Judge) judge(item *state.GuardItem, seen *state.Reading) {
	reason, isHidden := s.Rules.whyWait(item, seen)
	seen.Reason, seen.Implausible = reason, s.Rules.isImplausible(item, seen)
	if reason == "" {
		s.dropHeld(item)
		s.acceptAtOnce(item, seen)
		return
	}

	deadlineMs := sharedDeadline(item, seen)
	hasLasted := deadlineMs != 0 && confirms(seen, deadlineMs)
	if deadlineMs == 0 {
		s.dropHeld(item)
		deadlineMs = s.deadline(item, seen)
	} else {
		s.supersedeHeld(item, hasLasted)
	}
	if reason != ReasonLargeRise {
		noteDip(item, seen, deadlineMs)
	}
	seen.DeadlineMs = deadlineMs
	switch {
	case hasLasted && s.isVouchedFor(item, seen):
		s.accept(item, seen, ReasonConfirmed)
		return
	case s.paused():
		s.quarantine(item, seen)
		return
	case isHidden:
		s.hold(item, seen)
	default:
		s.show(item, seen)
	}
	if hasLasted {
		s.await(item)
	} else {
		s.recheck(item, seen, deadlineMs)
	}
}

// show makes a reading the item's price, without letting it alert.
func (s *Judge) show(item *state.GuardItem, seen *state.Reading) {
	s.replace(item, seen)
	s.emit(item, seen, schemas.Verdict_VERDICT_UNCONFIRMED, seen.GetReason())
}

// acceptAtOnce is for a modest rise or a sell-out. Nothing is measured from a rise until it
// is seen again, unless it goes back to a price that the item has had, and further than one that wavers.
func (s *Judge) acceptAtOnce(item *state.GuardItem, seen *state.Reading) {
	from := minorOf(firmOf(item))
	isReturn := isKnown(item, seen) && fellOver(minorOf(seen), from, waverPercent)
	if seen.GetOffer().Buyable() && minorOf(seen) > from && !isReturn && seen.GetOffer().GetFare() == nil {
		seen.TransientUntilMs = seen.GetAtMs() + 1
	}
	s.accept(item, seen, ReasonChange)
}

// accept makes a reading the item's price, and lets it alert. It may be the one that is shown already.
func (s *Judge) accept(item *state.GuardItem, seen *state.Reading, reason string) {
	if seen != item.GetAccepted() {
		s.replace(item, seen)
	}
	if seen.GetImplausible() {
		seen.TransientUntilMs = s.Rules.doubtEnd(seen)
	}
	if minorOf(seen) <= minorOf(item.GetLowestUnconfirmed()) {
		item.LowestUnconfirmed = nil
	}
	seen.DeadlineMs, item.HoldState = 0, state.HoldState_HOLD_STATE_UNCONFIRMED
	s.emit(item, seen, schemas.Verdict_VERDICT_ACCEPTED, reason)
	item.AfterSoldOut = false
}

// replace makes a reading the item's price.
func (s *Judge) replace(item *state.GuardItem, seen *state.Reading) {
	if s.Rules.refutes(item, seen) {
		s.retract(item, schemas.Verdict_VERDICT_GLITCH, ReasonGlitch)
	}
	old := item.GetAccepted()
	switch {
	case !isComparable(old.GetOffer(), seen.GetOffer()) || minorOf(seen) >= max(item.GetRegularMinor(), minorOf(old)):
		item.RegularMinor = 0
	case minorOf(seen) < minorOf(old) && old.GetTransientUntilMs() == 0:
		item.RegularMinor = max(item.GetRegularMinor(), minorOf(old))
	}
	if old != nil && old.GetDeadlineMs() == 0 && old.GetTransientUntilMs() == 0 {
		remember(item, old)
	}
	item.LastPlausible = plausibleOf(item)
	item.Previous, item.Accepted, item.Held, item.HoldState = firmOf(item), seen, nil, state.HoldState_HOLD_STATE_UNCONFIRMED
}

// noteLasting takes in, as another reading comes, for how long the item's price had been seen.
// A rise that is followed by a higher one was no stray reading either.
func noteLasting(item *state.GuardItem, next *state.Reading, change *schemas.Change) {
	accepted := item.GetAccepted()
	if accepted.GetTransientUntilMs() == 0 || item.GetHeld() != nil {
		return
	}
	isBorneOut := !accepted.GetImplausible() && isComparable(accepted.GetOffer(), next.GetOffer()) && minorOf(next) >= minorOf(accepted)
	// A step of the clock leaves no way to tell.
	if isBorneOut || change.GetClockSteppedBack() || change.GetLastPricedAtMs() >= accepted.GetTransientUntilMs() {
		accepted.TransientUntilMs = 0
	}
}

// refutes reports whether a reading shows that the first price before it, of the item or of a seller, was a glitch.
// A moderate fall does not: that is what a real first price and a real sale look like.
func (r Rules) refutes(item *state.GuardItem, seen *state.Reading) bool {
	shown := item.GetAccepted()
	isFirst := shown.GetDeadlineMs() != 0 && !isComparable(item.GetPrevious().GetOffer(), shown.GetOffer())
	if !isFirst || shown.GetOffer().GetPrice().GetCurrency() != seen.GetOffer().GetPrice().GetCurrency() {
		return false
	}
	if !isComparable(shown.GetOffer(), seen.GetOffer()) {
		return fellOver(minorOf(seen), minorOf(shown), extremePercent)
	}
	return fellOver(minorOf(seen), minorOf(shown), r.HoldPercent) || fellOver(minorOf(shown), minorOf(seen), extremePercent)
}

// retract takes the accepted price back out of history.
func (s *Judge) retract(item *state.GuardItem, verdict schemas.Verdict, reason string) {
	s.reject(item, item.GetAccepted(), verdict, reason)
	item.Accepted, item.Previous, item.LowestUnconfirmed = item.GetPrevious(), nil, nil
}

func (s *Judge) reject(item *state.GuardItem, seen *state.Reading, verdict schemas.Verdict, reason string) {
	const remembered = 4
	s.emit(item, seen, verdict, reason)
	item.GlitchesAtMs = append(item.GlitchesAtMs[max(len(item.GlitchesAtMs)+1-remembered, 0):], seen.GetAtMs())
}

// late sends a reading to history alone.
func (s *Judge) late(item *state.GuardItem, seen *state.Reading, lastPricedAtMs int64) {
	held, accepted := item.GetHeld(), item.GetAccepted()
	isReplay := slices.Contains(item.GetGlitchesAtMs(), seen.GetAtMs()) || seen.GetAtMs() == accepted.GetAtMs() ||
		(held != nil && seen.GetAtMs() >= held.GetAtMs() && held.GetOffer().Hash() == seen.GetOffer().Hash())
	if isReplay {
		return
	}
	s.emit(item, seen, schemas.Verdict_VERDICT_LATE, ReasonLate)
	// History was never told of the later checks that found no change, and would end on the late price.
	if held == nil && accepted != nil && seen.GetAtMs() > accepted.GetAtMs() && accepted.GetOffer().Hash() != seen.GetOffer().Hash() {
		s.emit(item, &state.Reading{Offer: accepted.GetOffer(), AtMs: lastPricedAtMs, Source: accepted.GetSource()}, schemas.Verdict_VERDICT_LATE, ReasonLate)
	}
}
