package guard

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
)

const (
	// witnesses is how many other items must have been checked since a price was first seen.
	// If a fifth of a store is broken, 40 all miss it about once in 7,500 times.
	witnesses = 40
	// manyWitnesses is enough to pause the store, and is asked for once one of them looks alike.
	manyWitnesses = 200
)

// await has a reading that has lasted wait for its witnesses.
func (s *Judge) await(item *state.GuardItem) {
	item.HoldState = state.HoldState_HOLD_STATE_AWAITING_EVIDENCE
	s.Evidence.Awaiting = append(s.Evidence.Awaiting, item.GetItem().GetId())
}

// isVouchedFor reports whether a reading that has lasted can be believed: enough of its store has been checked
// since it was first seen that a broken parser would have shown. It asks for more checks, or pauses the store.
func (s *Judge) isVouchedFor(item *state.GuardItem, seen *state.Reading) bool {
	if s.paused() {
		return false
	}
	// Other items cannot vouch for one that is read in another way, and nobody can be asked for pushes.
	if s.apart || !isPolled(seen.GetSource()) || seen.GetReason() == ReasonFirstPrice {
		return true
	}
	id := item.GetItem().GetId()
	if s.accuse(seen.GetMove(), s.Health.GetCheckedAtMs(), true); s.paused() {
		return false
	}
	if s.Now.UnixMilli() > seen.GetDeadlineMs()+s.Rules.patience(seen).Milliseconds() {
		return true
	}
	wanted := witnesses
	if s.hasLookalike(id, seen.GetMove()) {
		wanted = manyWitnesses
	}
	enough := min(wanted, s.readable()-1)
	if s.checkedSince(seen.GetAtMs(), id, enough) >= enough {
		return true
	}
	s.probe(wanted + 1)
	return false
}

// patience is how long a price waits for witnesses, since items that never answer must not hold a deal for ever.
// With the longest wait of a plausible fall, it comes to under three times ConfirmAfter.
func (r Rules) patience(seen *state.Reading) time.Duration {
	if seen.GetImplausible() {
		return r.Window
	}
	return max(r.ConfirmAfter*9/10, time.Minute)
}

// lookEvery is how often the prices that wait for witnesses are looked at, if no check comes.
func (r Rules) lookEvery() time.Duration { return max(r.ConfirmAfter/20, time.Second) }

// probe asks for random checks, unless as many have just been asked for.
func (s *Judge) probe(count int) {
	if count > int(s.Evidence.GetProbed()) || s.isProbeDue() {
		s.Evidence.Probed, s.Evidence.ProbedAtMs = int32(count), s.Now.UnixMilli()
		s.Out.Probe = max(s.Out.Probe, count)
	}
}

func (s *Judge) isProbeDue() bool {
	return s.Now.UnixMilli() >= s.Evidence.GetProbedAtMs()+s.Rules.probeEvery().Milliseconds()
}
