package guard

import (
	"cmp"

	"github.com/pricetide/pricetide/internal/state"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// witnesses is how many other items must have been checked since a held price was first seen.
	// If a fifth of a store is broken, 40 all miss it about once in 7,500 times.
	witnesses = 40
	// manyWitnesses is enough to pause the store, and is asked for once one of them looks alike.
	manyWitnesses = 200
)

func (s *Store) hold(item *state.Guarded, seen *state.Sighting, reason string, deadlineMs int64) {
	s.holdQuietly(item, seen, reason, deadlineMs)
	s.recheck(item, seen, deadlineMs)
}

func (s *Store) holdQuietly(item *state.Guarded, seen *state.Sighting, reason string, deadlineMs int64) {
	seen.Reason, seen.DeadlineMs = reason, deadlineMs
	item.Held, item.Custody = seen, state.Custody_CUSTODY_UNCONFIRMED
	s.emit(item, seen, schemas.Verdict_VERDICT_HELD, reason)
}

// dropHeld ends a hold because another reading has come.
func (s *Store) dropHeld(item *state.Guarded) {
	switch held := item.GetHeld(); {
	case held == nil || item.GetCustody() == state.Custody_CUSTODY_DISCARDED:
	case item.GetCustody() == state.Custody_CUSTODY_UNCONFIRMED:
		s.reject(item, held, schemas.Verdict_VERDICT_GLITCH, ReasonGlitch)
	default:
		s.reject(item, held, schemas.Verdict_VERDICT_DISCARDED, ReasonSuperseded)
	}
	item.Held, item.Custody = nil, state.Custody_CUSTODY_UNCONFIRMED
}

// confirms reports whether a reading is late and fresh enough to prove an earlier one.
func confirms(seen *state.Sighting, deadlineMs int64) bool {
	return seen.GetAtMs() >= deadlineMs && seen.GetSource() != schemas.Source_SOURCE_CACHED_SEARCH
}

// acceptReturn accepts the end of a sale that lasted, but that a pause kept waiting until the next change.
// Without it, watches would take the next sale for the one that they were told of.
func (s *Store) acceptReturn(item *state.Guarded, lastSeenAtMs int64) {
	held := item.GetHeld()
	isReturn := held != nil && held.GetMove() == nil && minorOf(held) == item.GetRegularMinor() &&
		!isSharedMisread(cmp.Or(s.Health.GetPause(), s.Evidence.GetEnded()), held)
	if isReturn && item.GetCustody() != state.Custody_CUSTODY_DISCARDED && lastSeenAtMs >= s.deadline(held, 0) {
		s.release(item)
	}
}

// wobble carries a hold over to a reading that is all but the same. Starting
// afresh would never confirm a price that moves a little at every check.
func (s *Store) wobble(item *state.Guarded, seen *state.Sighting) {
	held := item.GetHeld()
	isConfirmed := confirms(seen, held.GetDeadlineMs())
	if isConfirmed && s.isVouchedFor(item) {
		// It was real, but it is over, so it goes to history without alerting.
		s.emit(item, held, schemas.Verdict_VERDICT_LATE, ReasonConfirmed)
		item.Held = seen
		s.release(item)
		return
	}
	s.reject(item, held, schemas.Verdict_VERDICT_DISCARDED, ReasonSuperseded)
	s.hold(item, seen, held.GetReason(), max(held.GetDeadlineMs(), seen.GetAtMs()+1))
	if isConfirmed {
		s.await(item)
	}
}

// seeAgain takes in a successful check that found the item's last reading unchanged.
// Later stages know that the price stood at knownAtMs.
func (s *Store) seeAgain(item *state.Guarded, check *schemas.Check, knownAtMs int64) {
	at, held := check.GetObservedAtMs(), item.GetHeld()
	was := s.Rules.moveOf(item, at)
	if item.GetLost() {
		item.Lost = false
		s.edit(item)
	}
	if held != nil && !s.paused() && at-held.GetAtMs() < s.Rules.Window.Milliseconds() {
		// We asked for this check because of what it shows, so as a new sample it would skew the share.
		s.refresh(check.GetItemId(), at, held.GetMove())
	} else {
		s.observe(check.GetItemId(), at, was, s.Rules.moveOf(item, at))
	}

	again := &state.Sighting{AtMs: at, Source: check.GetSource()}
	switch {
	case held == nil:
		s.stand(item, again, knownAtMs)
		return
	case item.GetCustody() == state.Custody_CUSTODY_QUARANTINED:
		return
	case s.paused():
		s.quarantine(item, held)
	case !confirms(again, held.GetDeadlineMs()):
		s.recheck(item, held, held.GetDeadlineMs())
		return
	case s.isVouchedFor(item):
		s.release(item)
		s.stand(item, again, held.GetAtMs())
	case item.GetCustody() == state.Custody_CUSTODY_UNCONFIRMED:
		s.await(item)
	}
	s.edit(item)
}

// stand notes that the accepted price was seen again. History hears of it once a day.
func (s *Store) stand(item *state.Guarded, again *state.Sighting, knownAtMs int64) {
	accepted := item.GetAccepted()
	if deadline := accepted.GetDeadlineMs(); deadline != 0 {
		if !confirms(again, deadline) {
			s.recheck(item, accepted, deadline)
			return
		}
		if s.paused() {
			s.Evidence.Quarantined = append(s.Evidence.Quarantined, item.GetItem().GetId())
			return
		}
		accepted.DeadlineMs, knownAtMs = 0, min(knownAtMs, accepted.GetAtMs())
		s.emit(item, accepted, schemas.Verdict_VERDICT_ACCEPTED, ReasonConfirmed)
		s.edit(item)
	}
	if accepted != nil && again.GetAtMs()/dayMs > knownAtMs/dayMs {
		s.emit(item, &state.Sighting{Offer: accepted.GetOffer(), AtMs: again.GetAtMs(), Source: again.GetSource()}, schemas.Verdict_VERDICT_STANDING, "")
	}
}

// fail takes in a failed check, which neither confirms nor refutes.
func (s *Store) fail(item *state.Guarded, check *schemas.Check) {
	at, status := check.GetObservedAtMs(), check.GetStatus()
	was := s.Rules.moveOf(item, at)
	if status != schemas.Status_STATUS_NO_PRICE && status != schemas.Status_STATUS_AMBIGUOUS {
		if was == nil {
			was = silent
		}
		s.note(check.GetItemId(), at, was)
		return
	}
	// Many shops show no price for what is sold out.
	isLost := item.GetAccepted().GetOffer().Buyable() && at-check.GetLastPricedAtMs() < lostFor.Milliseconds()
	if isLost != item.GetLost() {
		item.Lost = isLost
		s.edit(item)
	}
	if isLost {
		s.observe(check.GetItemId(), at, was, lost)
	} else {
		s.note(check.GetItemId(), at, silent)
	}
}

func (s *Store) release(item *state.Guarded) {
	s.accept(item, item.GetHeld(), ReasonConfirmed)
	item.AnchorMinor = 0
}

func (s *Store) await(item *state.Guarded) {
	item.Custody = state.Custody_CUSTODY_AWAITING_EVIDENCE
	s.Evidence.Awaiting = append(s.Evidence.Awaiting, item.GetItem().GetId())
}

// isVouchedFor reports whether enough of the store has been checked since the item's
// held price was first seen that a broken parser would have shown. If not, it asks for more.
func (s *Store) isVouchedFor(item *state.Guarded) bool {
	held := item.GetHeld()
	// Nobody can be asked for pushes; and items that never answer must not hold a deal for ever.
	if !isPolled(held.GetSource()) || s.Now.UnixMilli() > held.GetDeadlineMs()+s.Rules.Window.Milliseconds() {
		return true
	}
	if s.hasLookalike(item.GetItem().GetId(), held.GetMove()) {
		return s.hasEvidence(item, held.GetAtMs(), manyWitnesses)
	}
	return s.hasEvidence(item, held.GetAtMs(), witnesses)
}

// hasEvidence reports whether a number of other items, or all, were checked since a time. If not, it asks for them.
func (s *Store) hasEvidence(item *state.Guarded, sinceMs int64, wanted int) bool {
	if s.apart {
		return true // Other items are read in another way, and cannot vouch for it.
	}
	wanted = min(wanted, s.Polled-1)
	if s.checkedSince(sinceMs, item.GetItem().GetId(), wanted) >= wanted {
		return true
	}
	s.probe(wanted + 1)
	return false
}

// probe asks for random checks, unless as many have just been asked for.
func (s *Store) probe(count int) {
	if count > int(s.Evidence.GetProbed()) || s.isProbeDue() {
		s.Evidence.Probed, s.Evidence.ProbedAtMs = int32(count), s.Now.UnixMilli()
		s.Out.Probe = max(s.Out.Probe, count)
	}
}

func (s *Store) isProbeDue() bool {
	return s.Now.UnixMilli() >= s.Evidence.GetProbedAtMs()+s.Rules.probeEvery().Milliseconds()
}
