package guard

import (
	"slices"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// sight judges a reading that differs from the item's last.
func (s *Store) sight(item *state.Guarded, seen *state.Sighting) {
	was := s.Rules.moveOf(item, seen.GetAtMs())
	seen.Move = classify(item, seen)
	if s.isStillMisread(item.GetHeld(), seen) {
		seen.Move = item.GetHeld().GetMove()
	}
	item.ChangedAtMs, item.Lost = seen.GetAtMs(), false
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
func (s *Store) confirmByLower(item *state.Guarded, seen *state.Sighting) {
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
func (s *Store) judge(item *state.Guarded, seen *state.Sighting) {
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
func (s *Store) show(item *state.Guarded, seen *state.Sighting) {
	s.replace(item, seen)
	s.emit(item, seen, schemas.Verdict_VERDICT_UNCONFIRMED, seen.GetReason())
}

// acceptAtOnce is for a modest rise or a sell-out. Nothing is measured from a rise until it
// is seen again, unless it goes back to a price that the item has had, and further than one that wavers.
func (s *Store) acceptAtOnce(item *state.Guarded, seen *state.Sighting) {
	from := minorOf(firmOf(item))
	isReturn := isKnown(item, seen) && fellOver(minorOf(seen), from, waverPercent)
	if seen.GetOffer().Buyable() && minorOf(seen) > from && !isReturn && seen.GetOffer().GetFare() == nil {
		seen.FleetingUntilMs = seen.GetAtMs() + 1
	}
	s.accept(item, seen, ReasonChange)
}

// accept makes a reading the item's price, and lets it alert. It may be the one that is shown already.
func (s *Store) accept(item *state.Guarded, seen *state.Sighting, reason string) {
	if seen != item.GetAccepted() {
		s.replace(item, seen)
	}
	if seen.GetImplausible() {
		seen.FleetingUntilMs = s.Rules.doubtEnd(seen)
	}
	if minorOf(seen) <= minorOf(item.GetDip()) {
		item.Dip = nil
	}
	seen.DeadlineMs, item.Custody = 0, state.Custody_CUSTODY_UNCONFIRMED
	s.emit(item, seen, schemas.Verdict_VERDICT_ACCEPTED, reason)
	item.AfterSoldOut = false
}

// replace makes a reading the item's price.
func (s *Store) replace(item *state.Guarded, seen *state.Sighting) {
	if s.Rules.refutes(item, seen) {
		s.retract(item, schemas.Verdict_VERDICT_GLITCH, ReasonGlitch)
	}
	old := item.GetAccepted()
	switch {
	case !isComparable(old.GetOffer(), seen.GetOffer()) || minorOf(seen) >= max(item.GetRegularMinor(), minorOf(old)):
		item.RegularMinor = 0
	case minorOf(seen) < minorOf(old) && old.GetFleetingUntilMs() == 0:
		item.RegularMinor = max(item.GetRegularMinor(), minorOf(old))
	}
	if old != nil && old.GetDeadlineMs() == 0 && old.GetFleetingUntilMs() == 0 {
		remember(item, old)
	}
	item.Plausible = plausibleOf(item)
	item.Before, item.Accepted, item.Held, item.Custody = firmOf(item), seen, nil, state.Custody_CUSTODY_UNCONFIRMED
}

// noteLasting takes in, as another reading comes, for how long the item's price had been seen.
// A rise that is followed by a higher one was no stray reading either.
func noteLasting(item *state.Guarded, next *state.Sighting, change *schemas.Change) {
	accepted := item.GetAccepted()
	if accepted.GetFleetingUntilMs() == 0 || item.GetHeld() != nil {
		return
	}
	isBorneOut := !accepted.GetImplausible() && isComparable(accepted.GetOffer(), next.GetOffer()) && minorOf(next) >= minorOf(accepted)
	// A step of the clock leaves no way to tell.
	if isBorneOut || change.GetClockSteppedBack() || change.GetLastPricedAtMs() >= accepted.GetFleetingUntilMs() {
		accepted.FleetingUntilMs = 0
	}
}

// refutes reports whether a reading shows that the first price before it, of the item or of a seller, was a glitch.
// A moderate fall does not: that is what a real first price and a real sale look like.
func (r Rules) refutes(item *state.Guarded, seen *state.Sighting) bool {
	shown := item.GetAccepted()
	isFirst := shown.GetDeadlineMs() != 0 && !isComparable(item.GetBefore().GetOffer(), shown.GetOffer())
	if !isFirst || shown.GetOffer().GetPrice().GetCurrency() != seen.GetOffer().GetPrice().GetCurrency() {
		return false
	}
	if !isComparable(shown.GetOffer(), seen.GetOffer()) {
		return fellOver(minorOf(seen), minorOf(shown), extremePercent)
	}
	return fellOver(minorOf(seen), minorOf(shown), r.HoldPercent) || fellOver(minorOf(shown), minorOf(seen), extremePercent)
}

// retract takes the accepted price back out of history.
func (s *Store) retract(item *state.Guarded, verdict schemas.Verdict, reason string) {
	s.reject(item, item.GetAccepted(), verdict, reason)
	item.Accepted, item.Before, item.Dip = item.GetBefore(), nil, nil
}

func (s *Store) reject(item *state.Guarded, seen *state.Sighting, verdict schemas.Verdict, reason string) {
	const remembered = 4
	s.emit(item, seen, verdict, reason)
	item.GlitchesAtMs = append(item.GlitchesAtMs[max(len(item.GlitchesAtMs)+1-remembered, 0):], seen.GetAtMs())
}

// late sends a reading to history alone.
func (s *Store) late(item *state.Guarded, seen *state.Sighting, lastPricedAtMs int64) {
	held, accepted := item.GetHeld(), item.GetAccepted()
	isReplay := slices.Contains(item.GetGlitchesAtMs(), seen.GetAtMs()) || seen.GetAtMs() == accepted.GetAtMs() ||
		(held != nil && seen.GetAtMs() >= held.GetAtMs() && held.GetOffer().Hash() == seen.GetOffer().Hash())
	if isReplay {
		return
	}
	s.emit(item, seen, schemas.Verdict_VERDICT_LATE, ReasonLate)
	// History was never told of the later checks that found no change, and would end on the late price.
	if held == nil && accepted != nil && seen.GetAtMs() > accepted.GetAtMs() && accepted.GetOffer().Hash() != seen.GetOffer().Hash() {
		s.emit(item, &state.Sighting{Offer: accepted.GetOffer(), AtMs: lastPricedAtMs, Source: accepted.GetSource()}, schemas.Verdict_VERDICT_LATE, ReasonLate)
	}
}
