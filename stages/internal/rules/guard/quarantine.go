package guard

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// quarantine sets a reading aside until the pause ends.
func (s *Store) quarantine(item *state.Guarded, seen *state.Sighting) {
	item.Held, item.Custody, item.Dip = seen, state.Custody_CUSTODY_QUARANTINED, nil
	s.Evidence.Quarantined = append(s.Evidence.Quarantined, item.GetItem().GetId())
	s.emit(item, seen, schemas.Verdict_VERDICT_QUARANTINED, ReasonStorePaused)
	s.exhibit(item)
}

// review brings an item into line with its store, which may have paused, resumed or been checked further.
func (s *Store) review(item *state.Guarded) {
	pending, custody := pendingOf(item), item.GetCustody()
	switch {
	case s.paused():
		s.impound(item)
	case pending == nil:
	case custody == state.Custody_CUSTODY_QUARANTINED:
		s.endQuarantine(item)
	case custody != state.Custody_CUSTODY_AWAITING_EVIDENCE:
		if item.GetHeld() == nil {
			s.recheck(item, pending, max(pending.GetDeadlineMs(), s.nextReread()))
		}
	case s.isVouchedFor(item, pending):
		s.release(item)
	default:
		s.await(item)
	}
}

// impound quarantines what an item showed before its store was paused.
func (s *Store) impound(item *state.Guarded) {
	pause, held, accepted := s.Health.GetPause(), item.GetHeld(), item.GetAccepted()
	switch {
	case held != nil && item.GetCustody() < state.Custody_CUSTODY_QUARANTINED:
		s.quarantine(item, held)
	case held == nil && item.GetBefore() != nil && s.isSuspect(pause, s.Rules.moveOf(item, s.Health.GetCheckedAtMs())) && !item.GetLost():
		// It slipped through before the pattern showed. History keeps a retraction
		// for good, so the reading goes on as a new one, a millisecond later.
		s.retract(item, schemas.Verdict_VERDICT_DISCARDED, ReasonStorePaused)
		again := proto.CloneOf(accepted)
		again.AtMs++
		s.quarantine(item, again)
	default:
		if held == nil {
			item.Custody = state.Custody_CUSTODY_UNCONFIRMED // Only a reading after the pause confirms what is shown.
		}
		s.Evidence.Quarantined = append(s.Evidence.Quarantined, item.GetItem().GetId())
		s.exhibit(item)
	}
}

// exhibit adds an item to the few that show an operator why the store is paused, if it is a suspect.
func (s *Store) exhibit(item *state.Guarded) {
	pause := s.Health.GetPause()
	isShown := slices.ContainsFunc(pause.GetSuspects(), func(shown *schemas.Suspect) bool { return shown.GetItem().GetId() == item.GetItem().GetId() })
	if len(pause.GetSuspects()) < maxSuspectsShown && !isShown && !s.apart && s.isSuspect(pause, s.Rules.moveOf(item, 0)) {
		suspect := &schemas.Suspect{Item: item.GetItem(), AcceptedPrice: item.GetAccepted().GetOffer().GetPrice()}
		if !item.GetLost() {
			suspect.ReadPrice = item.GetHeld().GetOffer().GetPrice()
		}
		pause.Suspects = append(pause.Suspects, suspect)
	}
}

// endQuarantine decides on a quarantined reading, by how the pause ended.
func (s *Store) endQuarantine(item *state.Guarded) {
	held, ended := item.GetHeld(), s.Evidence.GetEnded()
	switch ending := s.Evidence.GetEnding(); {
	case ending == state.Ending_ENDING_ACCEPT:
		held.Move, held.Implausible = nil, false
		s.accept(item, held, ReasonOperator)
	case ending == state.Ending_ENDING_DISCARD:
		s.discard(item, ReasonOperator)
	case s.isSuspect(ended, held.GetMove()), isSharedMisread(ended, held):
		s.discard(item, ReasonMisread)
	case held.GetAtMs() >= ended.GetLastSuspectAtMs():
		// It was read after the last sign of the fault.
		item.Held, item.Custody = nil, state.Custody_CUSTODY_UNCONFIRMED
		s.judge(item, held)
	default:
		// It looks sane but came from the broken parser, so only a new reading can confirm it.
		held.Reason, held.Implausible = ReasonStorePaused, s.Rules.isImplausible(item, held)
		held.DeadlineMs = max(s.deadline(item, held), ended.GetLastSuspectAtMs()+1)
		s.hold(item, held)
		if minorOf(held) <= minorOf(baseOf(item, held)) { // A rise can wait for the sweep.
			s.recheck(item, held, max(held.GetDeadlineMs(), s.nextReread()))
		}
	}
}

// isSharedMisread knows the price that the pause began with. If everything was misread as it, it can pass for a modest move.
func isSharedMisread(pause *state.Pause, seen *state.Sighting) bool {
	return isPriceMove(pause.GetLike()) && minorOf(seen) == pause.GetLike().GetToMinor()
}

// retractSharedMisread takes back, once it has gone, such a price that was accepted just before the pause.
func (s *Store) retractSharedMisread(item *state.Guarded) {
	pause, accepted := cmp.Or(s.Health.GetPause(), s.Evidence.GetEnded()), item.GetAccepted()
	lead := pause.GetSinceMs() - accepted.GetAtMs()
	if item.GetHeld() == nil && item.GetBefore() != nil && isSharedMisread(pause, accepted) && lead >= 0 && lead <= s.Rules.Window.Milliseconds() {
		s.retract(item, schemas.Verdict_VERDICT_DISCARDED, ReasonMisread)
	}
}

func (s *Store) discard(item *state.Guarded, reason string) {
	s.reject(item, item.GetHeld(), schemas.Verdict_VERDICT_DISCARDED, reason)
	item.Custody = state.Custody_CUSTODY_DISCARDED
}

func (s *Store) nextReread() int64 {
	s.Evidence.RereadUntilMs = max(s.Evidence.GetRereadUntilMs()+rereadGapMs, s.Now.UnixMilli())
	return s.Evidence.GetRereadUntilMs()
}
