package guard

import (
	"slices"

	"github.com/pricetide/pricetide/internal/state"
	"github.com/pricetide/pricetide/schemas"
)

// thinEvidence is how many recent checks a small store is topped up to after a drop that is
// not held. If the parser has just broken, the pause then comes before the digest is sent.
const thinEvidence = 9

// sight judges a reading that differs from the item's last.
func (s *Store) sight(item *state.Guarded, seen *state.Sighting) {
	was := s.Rules.moveOf(item, seen.GetAtMs())
	seen.Move = classify(item, seen.GetOffer())
	if s.isStillMisread(item.GetHeld(), seen) {
		seen.Move = item.GetHeld().GetMove()
	}
	item.ChangedAtMs, item.Lost = seen.GetAtMs(), false
	s.observe(item.GetItem().GetId(), seen.GetAtMs(), was, seen.GetMove())

	held, accepted := item.GetHeld(), item.GetAccepted()
	switch {
	case accepted != nil && accepted.GetOffer().Hash() == seen.GetOffer().Hash():
		s.dropHeld(item)
		accepted.Offer = seen.GetOffer() // Its coupon may be new.
		s.stand(item, seen, 0)
	case s.paused():
		s.dropHeld(item)
		s.quarantine(item, seen)
	case held != nil && item.GetCustody() < state.Custody_CUSTODY_QUARANTINED && isWobble(held, seen):
		s.wobble(item, seen)
	default:
		s.dropHeld(item)
		s.judge(item, seen)
	}
}

// anchor has a polled fall measured from the highest price that the item may have had just
// before: a rise that is still held, or the end of a marked sale while nobody was looking.
func (s *Store) anchor(item *state.Guarded, seen *state.Sighting, lastPricedAtMs int64) {
	if !isPolled(seen.GetSource()) {
		return
	}
	window, highest := s.Rules.Window.Milliseconds(), int64(0)
	if seen.GetAtMs()-lastPricedAtMs > window {
		highest = min(item.GetRegularMinor(), item.GetAccepted().GetOffer().GetListPrice().GetMinor())
	}
	// A rise that suggests a fault is no price to measure from.
	if held := item.GetHeld(); held != nil && held.GetMove() == nil && isComparable(held.GetOffer(), seen.GetOffer()) {
		highest = max(highest, minorOf(held))
	}
	if highest > minorOf(item.GetAccepted()) && (highest > item.GetAnchorMinor() || seen.GetAtMs()-item.GetAnchorAtMs() > window) {
		item.AnchorMinor, item.AnchorAtMs = highest, seen.GetAtMs()
	}
}

// judge gives the first verdict on a reading, in a store that is not paused.
func (s *Store) judge(item *state.Guarded, seen *state.Sighting) {
	accepted := item.GetAccepted()
	from, to := minorOf(accepted), minorOf(seen)
	if seen.GetAtMs()-item.GetAnchorAtMs() <= s.Rules.Window.Milliseconds() && to < from {
		from = max(from, item.GetAnchorMinor())
	}
	switch {
	case accepted == nil:
		s.show(item, seen, ReasonFirstPrice, s.deadline(seen, 0))
	case seen.GetMove().GetKind() == state.Move_KIND_CURRENCY:
		s.hold(item, seen, ReasonNewCurrency, s.deadline(seen, 0))
	case !isComparable(accepted.GetOffer(), seen.GetOffer()):
		s.show(item, seen, ReasonNewSeller, s.deadline(seen, from))
	case fellOver(from, to, s.Rules.DeepPercent):
		s.hold(item, seen, ReasonDeepDrop, s.deadline(seen, from))
	case fellOver(from, to, s.Rules.HoldPercent):
		s.hold(item, seen, ReasonLargeDrop, s.deadline(seen, from))
	case fellOver(to, from, s.Rules.HoldPercent):
		s.hold(item, seen, ReasonLargeRise, s.deadline(seen, 0))
	case whyHoldFare(accepted, seen) != "":
		s.hold(item, seen, whyHoldFare(accepted, seen), s.deadline(seen, from))
	case to < from && isPolled(seen.GetSource()) && s.isSharedPrice(seen):
		s.hold(item, seen, ReasonSharedPrice, s.deadline(seen, 0))
	case accepted.GetDeadlineMs() != 0 && !confirms(seen, accepted.GetDeadlineMs()) && (isWobble(accepted, seen) || seen.GetOffer().GetFare() != nil):
		s.show(item, seen, accepted.GetReason(), accepted.GetDeadlineMs())
	default:
		s.accept(item, seen, ReasonChange)
		if to < from {
			item.AnchorMinor, item.AnchorAtMs = from, seen.GetAtMs()
			if isPolled(seen.GetSource()) {
				s.hasEvidence(item, seen.GetAtMs()-s.Rules.probeEvery().Milliseconds(), thinEvidence)
			}
		}
	}
}

// deadline gives the time from which a reading confirms one that fell from a price; from may be zero.
func (s *Store) deadline(seen *state.Sighting, from int64) int64 {
	wait := s.Rules.ConfirmAfter.Milliseconds()
	if seen.GetOffer().GetFare() != nil {
		wait = s.Rules.FareConfirmAfter.Milliseconds()
	}
	if fellOver(from, minorOf(seen), s.Rules.DeepPercent) {
		wait *= deepHolds
	}
	return seen.GetAtMs() + max(wait, 1)
}

// show makes a first price the item's price, without letting it alert.
func (s *Store) show(item *state.Guarded, seen *state.Sighting, reason string, deadlineMs int64) {
	seen.Reason, seen.DeadlineMs = reason, deadlineMs
	s.replace(item, seen)
	s.emit(item, seen, schemas.Verdict_VERDICT_UNCONFIRMED, reason)
	s.recheck(item, seen, deadlineMs)
}

func (s *Store) accept(item *state.Guarded, seen *state.Sighting, reason string) {
	seen.DeadlineMs = 0
	s.replace(item, seen)
	s.emit(item, seen, schemas.Verdict_VERDICT_ACCEPTED, reason)
}

// replace makes a reading the item's price.
func (s *Store) replace(item *state.Guarded, seen *state.Sighting) {
	if s.Rules.refutes(item, seen) {
		s.retract(item, schemas.Verdict_VERDICT_GLITCH, ReasonGlitch)
	}
	old := item.GetAccepted()
	switch {
	case !isComparable(old.GetOffer(), seen.GetOffer()) || minorOf(seen) >= max(item.GetRegularMinor(), minorOf(old)):
		item.RegularMinor, item.AnchorMinor = 0, 0
	case minorOf(seen) < minorOf(old):
		item.RegularMinor = max(item.GetRegularMinor(), minorOf(old))
	}
	item.Before, item.Accepted, item.Held, item.Custody = old, seen, nil, state.Custody_CUSTODY_UNCONFIRMED
}

// refutes reports whether a reading shows that the unconfirmed price before it was a glitch.
// A moderate fall does not: that is what a real first price and a real sale look like.
func (r Rules) refutes(item *state.Guarded, seen *state.Sighting) bool {
	shown := item.GetAccepted()
	if shown.GetDeadlineMs() == 0 || shown.GetOffer().GetPrice().GetCurrency() != seen.GetOffer().GetPrice().GetCurrency() {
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
	item.Accepted, item.Before = item.GetBefore(), nil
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

func isWobble(old, seen *state.Sighting) bool {
	return isComparable(old.GetOffer(), seen.GetOffer()) && !movedOver(minorOf(old), minorOf(seen), wobblePercent)
}
