package guard

import (
	"slices"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// maxExamples is how many suspects a pause shows to an operator.
const maxExamples = 5

// isSuspect reports whether a move shows the fault that the store is paused for.
func (j *Judge) isSuspect(move *state.Move) bool {
	return j.isPaused() && j.Rules.showsFault(j.Health.GetPause(), move)
}

// showsFault reports whether a move shows the fault that caused a pause.
func (r Rules) showsFault(pause *state.Pause, move *state.Move) bool {
	symptom := symptomOf(pause)
	if symptom == nil {
		return false
	}
	// One fault can show in several ways, as when a sale moves the prices that are being misread.
	return symptom.matches(r, pause.GetPattern(), move) || isExtreme(move)
}

// isSharedMisread reports whether a reading has the very price that caused a pause. If a parser reads one number for
// every item, that number is a modest move for some of them, and shows no symptom.
func isSharedMisread(pause *state.Pause, reading *state.Reading) bool {
	return isPriceMove(pause.GetPattern()) && minorOf(reading) == pause.GetPattern().GetToMinor()
}

// isStillMisread reports whether a suspect has changed price without regaining the small factor that the fault took
// from it. When a sale begins or ends under such a fault, every price changes, and that is no recovery.
func (j *Judge) isStillMisread(held, reading *state.Reading) bool {
	// regainedShare is how much of the factor a price must regain to count as read correctly.
	const regainedShare = 0.9
	pause := j.Health.GetPause()
	pattern := pause.GetPattern()
	isSmallFactorFault := pause.GetReason() == ReasonSameFactor && isFall(pattern) && !isExtreme(pattern)
	if !isSmallFactorFault || !j.isSuspect(held.GetMove()) {
		return false
	}
	isStillLow := isPriceMove(reading.GetMove()) && isFall(reading.GetMove())
	return isStillLow && float64(minorOf(reading)) < regainedShare*factorOf(pattern)*float64(minorOf(held))
}

// recentSuspects gives the suspects that were read within the window, newest first.
func (j *Judge) recentSuspects() []uint64 {
	var ids []uint64
	for itemID, move := range j.recentMoves() {
		if j.isSuspect(move) {
			ids = append(ids, itemID)
		}
	}
	return ids
}

// addExample adds an item, if it is a suspect, to the few that show an operator why the store is paused.
func (j *Judge) addExample(item *state.GuardItem) {
	pause := j.Health.GetPause()
	if j.isExcluded || len(pause.GetSuspects()) >= maxExamples || !j.isSuspect(lastMoveOf(item)) {
		return
	}
	if slices.ContainsFunc(pause.GetSuspects(), isExampleOf(idOf(item))) {
		return
	}
	example := &schemas.Suspect{Item: item.GetItem(), AcceptedPrice: item.GetAccepted().GetOffer().GetPrice()}
	if !item.GetPriceLost() {
		example.ReadPrice = item.GetHeld().GetOffer().GetPrice()
	}
	pause.Suspects = append(pause.Suspects, example)
}

func isExampleOf(itemID uint64) func(*schemas.Suspect) bool {
	return func(example *schemas.Suspect) bool { return example.GetItem().GetId() == itemID }
}

// updatePauseDetail keeps the figures in a pause's description current, since an operator decides by them.
func (j *Judge) updatePauseDetail() {
	pause := j.Health.GetPause()
	t := j.newTally(symptomOf(pause), pause.GetPattern())
	for _, move := range j.recentMoves() {
		t.checked++
		if t.symptom.matches(j.Rules, t.pattern, move) {
			t.matching++
		}
	}
	if t.matching > 0 {
		pause.Detail = t.describe()
	}
}
