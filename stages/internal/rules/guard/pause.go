package guard

import (
	"slices"
	"strings"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

const (
	maxSuspectsShown = 5
	// suspectProbes is how many suspects are read again at a time while none has healed.
	suspectProbes = 20
	// healedEnough stands in for a full sample in a store that is seldom checked.
	healedEnough = 3
	// healedInARow is what a large store needs. Its newest checks may lack suspects only because those were just read again.
	healedInARow = 8
	// rereadGapMs spreads the confirmations that a pause has put off, so that they cannot crowd out new ones.
	rereadGapMs = 250
)

const detailHealed = "The items that showed the fault read sanely again, or are gone."

func (s *Judge) paused() bool { return s.Health.GetPause() != nil }

// IsPausedByOperator reports whether a store has a pause that only an operator can end.
func IsPausedByOperator(health *state.StoreHealth) bool {
	return health.GetPause() != nil && health.GetPause().GetPattern() == nil
}

func (s *Judge) isSuspect(pause *state.Pause, move *state.Move) bool {
	sign := signOf(pause.GetReason())
	if sign == nil {
		return false
	}
	// One fault can show in several ways, as when a sale moves the prices that are being misread.
	return sign.shows(s.Rules, pause.GetPattern(), move) || isOver(move, extremePercent)
}

// isStillMisread reports whether a suspect has moved without getting back the small factor that it lost.
// When a sale begins or ends under such a fault, every price moves, and that is no healing.
func (s *Judge) isStillMisread(held, seen *state.Reading) bool {
	const mostOfIt = 0.9
	pause := s.Health.GetPause()
	like := pause.GetPattern()
	return pause.GetReason() == ReasonSameFactor && isFall(like) && !isOver(like, extremePercent) &&
		s.isSuspect(pause, held.GetMove()) && isPriceMove(seen.GetMove()) && isFall(seen.GetMove()) &&
		float64(minorOf(seen)) < mostOfIt*factorOf(like)*float64(minorOf(held))
}

func (s *Judge) suspects() []uint64 {
	var ids []uint64
	for itemID, move := range s.informative() {
		if s.isSuspect(s.Health.GetPause(), move) {
			ids = append(ids, itemID)
		}
	}
	return ids
}

func (s *Judge) pause(pause *state.Pause) {
	pause.SinceMs = s.Now.UnixMilli()
	s.Health.Pause = pause
	evidence := s.Evidence
	evidence.Review, evidence.Awaiting = slices.Concat(s.suspects(), evidence.GetAwaiting(), evidence.GetReview()), nil
	evidence.ProbedAtMs = s.Now.UnixMilli()
}

// watchHealing resumes the store once suspects read sanely again and few are left. Silence heals nothing,
// but a suspect that is sold out or gone is no longer one.
func (s *Judge) watchHealing(itemID uint64, atMs int64, was, move *state.Move) {
	pause := s.Health.GetPause()
	if s.isSuspect(pause, was) != s.isSuspect(pause, move) {
		s.updateEvidence()
	}
	switch {
	case s.isSuspect(pause, move):
		pause.LastSuspectAtMs, pause.Healed = max(pause.GetLastSuspectAtMs(), atMs), 0
	case s.isSuspect(pause, was) && (move == nil || isPriceMove(move) || isSilent(move)):
		pause.Healed++
		pause.Suspects = slices.DeleteFunc(pause.Suspects, func(shown *schemas.Suspect) bool { return shown.GetItem().GetId() == itemID })
	}
	if pause.GetHealed() == 0 {
		return
	}
	wanted, checked, left := min(s.size, manyWitnesses), 0, 0
	for _, sampled := range s.informative() {
		if s.isSuspect(pause, sampled) {
			left++
		}
		if checked++; checked == manyWitnesses {
			break
		}
	}
	isSample := 2*checked >= wanted || pause.GetHealed() >= healedEnough
	if checked >= leastBase {
		isSample = pause.GetHealed() >= healedInARow
	}
	if isSample && (left == 0 || (left == 1 && checked > 1) || float64(left) < signOf(pause.GetReason()).share*float64(checked)/2) {
		s.resume(state.PauseEnding_PAUSE_ENDING_HEALED, detailHealed)
	}
}

// endIfForsaken resumes a polled store that has been read for a window with no trace of its suspects.
func (s *Judge) endIfForsaken() {
	pause, times := s.Health.GetPause(), s.Evidence.GetSampledAtMs()
	if !pause.GetPattern().GetPolled() || len(times) == 0 || times[len(times)-1]-pause.GetLastSuspectAtMs() <= s.Rules.Window.Milliseconds() {
		return
	}
	for _, move := range s.Evidence.GetMoves() {
		if s.isSuspect(pause, move) {
			return
		}
	}
	s.resume(state.PauseEnding_PAUSE_ENDING_HEALED, detailHealed)
}

// updateEvidence keeps a pause's figures current, since an operator decides by them.
func (s *Judge) updateEvidence() {
	pause := s.Health.GetPause()
	t := tally{sign: signOf(pause.GetReason())}
	for _, move := range s.informative() {
		if t.checked++; t.sign.shows(s.Rules, pause.GetPattern(), move) {
			t.alike++
		}
	}
	if t.alike > 0 {
		pause.Detail = t.describe(pause.GetPattern())
	}
}

// probeSuspects has suspects read again: a few now and then, and all of them once some have healed.
func (s *Judge) probeSuspects() {
	if IsPausedByOperator(s.Health) || s.Polled == 0 {
		return
	}
	wanted := suspectProbes
	if s.Health.GetPause().GetHealed() > 0 {
		wanted = maxSamples
	}
	if !s.isProbeDue() && (wanted == suspectProbes || int(s.Evidence.GetProbed()) == wanted) {
		return
	}
	suspects := s.suspects()
	for _, id := range suspects[:min(len(suspects), wanted)] {
		s.Out.Rechecks = append(s.Out.Rechecks, Recheck{ItemID: id, At: s.Now})
	}
	if len(suspects) < healedEnough {
		s.Out.Probe = max(s.Out.Probe, suspectProbes)
	}
	s.Evidence.Probed, s.Evidence.ProbedAtMs = int32(wanted), s.Now.UnixMilli()
}

func (s *Judge) resume(ending state.PauseEnding, detail string) {
	if s.Health.GetPause().GetNotifiedAtMs() == 0 {
		s.tellOperator() // A pause that ends within its first batch is still on record.
	}
	evidence, reason := s.Evidence, ReasonRecovered
	if ending != state.PauseEnding_PAUSE_ENDING_HEALED {
		reason = ReasonOperator
	}
	// What was seen during the pause must not pause the store again by itself.
	for _, itemID := range evidence.GetSampled() {
		if ending != state.PauseEnding_PAUSE_ENDING_HEALED || s.isSuspect(s.Health.GetPause(), evidence.GetMoves()[itemID]) {
			s.setMove(itemID, silent)
		}
	}
	evidence.Ended, evidence.Ending, s.Health.Pause = s.Health.GetPause(), ending, nil
	evidence.Review, evidence.Quarantined = append(evidence.Review, evidence.GetQuarantined()...), nil
	evidence.RereadUntilMs, evidence.Probed = 0, 0
	// What is discarded must be read again, and the hottest first.
	s.Out.Sweep = s.Out.Sweep || ending != state.PauseEnding_PAUSE_ENDING_ACCEPT
	s.report(&schemas.StoreEvent{
		Store: s.Name, Action: schemas.StoreAction_STORE_ACTION_RESUME, AtMs: s.Now.UnixMilli(), Reason: reason, Detail: strings.TrimSpace(detail),
	})
}

// tellOperator reports a new pause, and an old one daily.
func (s *Judge) tellOperator() {
	pause, action := s.Health.GetPause(), schemas.StoreAction_STORE_ACTION_PAUSE
	if pause.GetNotifiedAtMs() != 0 {
		if s.Now.UnixMilli() < pause.GetNotifiedAtMs()+remindEvery.Milliseconds() {
			return
		}
		action = schemas.StoreAction_STORE_ACTION_REMIND
	}
	pause.NotifiedAtMs = s.Now.UnixMilli()
	s.report(&schemas.StoreEvent{
		Store: s.Name, Action: action, AtMs: s.Now.UnixMilli(), Reason: pause.GetReason(), Detail: pause.GetDetail(), Suspects: pause.GetSuspects(),
	})
}

// report gives an event a later time than the last. A backlog can pause and resume a store
// more than once in one batch, and events of one time would lose their order and share their ids.
func (s *Judge) report(event *schemas.StoreEvent) {
	if count := len(s.Out.Events); count > 0 {
		event.AtMs = max(event.GetAtMs(), s.Out.Events[count-1].GetAtMs()+1)
	}
	s.Out.Events = append(s.Out.Events, event)
}
