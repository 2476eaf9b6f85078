package guard

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// quarantine sets a reading aside until the pause ends.
func (s *Judge) quarantine(item *state.GuardItem, seen *state.Reading) {
	item.Held, item.HoldState, item.LowestUnconfirmed = seen, state.HoldState_HOLD_STATE_QUARANTINED, nil
	s.Evidence.Quarantined = append(s.Evidence.Quarantined, item.GetItem().GetId())
	s.emit(item, seen, schemas.Verdict_VERDICT_QUARANTINED, ReasonStorePaused)
	s.exhibit(item)
}

// review brings an item into line with its store, which may have paused, resumed or been checked further.
func (s *Judge) review(item *state.GuardItem) {
	pending, custody := pendingOf(item), item.GetHoldState()
	switch {
	case s.paused():
		s.impound(item)
	case pending == nil:
	case custody == state.HoldState_HOLD_STATE_QUARANTINED:
		s.endQuarantine(item)
	case custody != state.HoldState_HOLD_STATE_AWAITING_EVIDENCE:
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
func (s *Judge) impound(item *state.GuardItem) {
	pause, held, accepted := s.Health.GetPause(), item.GetHeld(), item.GetAccepted()
	switch {
	case held != nil && item.GetHoldState() < state.HoldState_HOLD_STATE_QUARANTINED:
		s.quarantine(item, held)
	case held == nil && item.GetPrevious() != nil && s.isSuspect(pause, s.Rules.moveOf(item, s.Health.GetCheckedAtMs())) && !item.GetPriceLost():
		// It slipped through before the pattern showed. History keeps a retraction
		// for good, so the reading goes on as a new one, a millisecond later.
		s.retract(item, schemas.Verdict_VERDICT_DISCARDED, ReasonStorePaused)
		again := proto.CloneOf(accepted)
		again.AtMs++
		s.quarantine(item, again)
	default:
		if held == nil {
			item.HoldState = state.HoldState_HOLD_STATE_UNCONFIRMED // Only a reading after the pause confirms what is shown.
		}
		s.Evidence.Quarantined = append(s.Evidence.Quarantined, item.GetItem().GetId())
		s.exhibit(item)
	}
}

// exhibit adds an item to the few that show an operator why the store is paused, if it is a suspect.
func (s *Judge) exhibit(item *state.GuardItem) {
	pause := s.Health.GetPause()
	isShown := slices.ContainsFunc(pause.GetSuspects(), func(shown *schemas.Suspect) bool { return shown.GetItem().GetId() == item.GetItem().GetId() })
	if len(pause.GetSuspects()) < maxSuspectsShown && !isShown && !s.apart && s.isSuspect(pause, s.Rules.moveOf(item, 0)) {
		suspect := &schemas.Suspect{Item: item.GetItem(), AcceptedPrice: item.GetAccepted().GetOffer().GetPrice()}
		if !item.GetPriceLost() {
			suspect.ReadPrice = item.GetHeld().GetOffer().GetPrice()
		}
		pause.Suspects = append(pause.Suspects, suspect)
	}
}

// endQuarantine decides on a quarantined reading, by how the pause ended.
func (s *Judge) endQuarantine(item *state.GuardItem) {
	held, ended := item.GetHeld(), s.Evidence.GetEnded()
	switch ending := s.Evidence.GetEnding(); {
	case ending == state.PauseEnding_PAUSE_ENDING_ACCEPT:
		held.Move, held.Implausible = nil, false
		s.accept(item, held, ReasonOperator)
	case ending == state.PauseEnding_PAUSE_ENDING_DISCARD:
		s.discard(item, ReasonOperator)
	case s.isSuspect(ended, held.GetMove()), isSharedMisread(ended, held):
		s.discard(item, ReasonMisread)
	case held.GetAtMs() >= ended.GetLastSuspectAtMs():
		// It was read after the last sign of the fault.
		item.Held, item.HoldState = nil, state.HoldState_HOLD_STATE_UNCONFIRMED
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
func isSharedMisread(pause *state.Pause, seen *state.Reading) bool {
	return isPriceMove(pause.GetPattern()) && minorOf(seen) == pause.GetPattern().GetToMinor()
}

// retractSharedMisread takes back, once it has gone, such a price that was accepted just before the pause.
func (s *Judge) retractSharedMisread(item *state.GuardItem) {
	pause, accepted := cmp.Or(s.Health.GetPause(), s.Evidence.GetEnded()), item.GetAccepted()
	lead := pause.GetSinceMs() - accepted.GetAtMs()
	if item.GetHeld() == nil && item.GetPrevious() != nil && isSharedMisread(pause, accepted) && lead >= 0 && lead <= s.Rules.Window.Milliseconds() {
		s.retract(item, schemas.Verdict_VERDICT_DISCARDED, ReasonMisread)
	}
}

func (s *Judge) discard(item *state.GuardItem, reason string) {
	s.reject(item, item.GetHeld(), schemas.Verdict_VERDICT_DISCARDED, reason)
	item.HoldState = state.HoldState_HOLD_STATE_DISCARDED
}

func (s *Judge) nextReread() int64 {
	s.Evidence.RereadUntilMs = max(s.Evidence.GetRereadUntilMs()+rereadGapMs, s.Now.UnixMilli())
	return s.Evidence.GetRereadUntilMs()
}
