package guard

import "github.com/pricetide/pricetide/internal/base/state"

// maxCoincidence is how many products may glitch at once by chance. So few pause a store only once one of their
// prices has lasted.
const maxCoincidence = 4

// pauseIfBroken pauses the store if enough of its items share a symptom with a move, which was read at atMs.
// Set hasLasted if the move cannot be a passing glitch.
func (j *Judge) pauseIfBroken(move *state.Move, atMs int64, hasLasted bool) {
	if isSteady(move) {
		return
	}
	for _, symptom := range symptoms {
		if !symptom.matches(j.Rules, move, move) || j.isRare(symptom, move) {
			continue
		}
		t, isFault := j.findFault(symptom, move)
		if isFault && (hasLasted || t.matching > maxCoincidence) {
			j.pause(&state.Pause{Reason: symptom.reason, Pattern: move, LastSuspectAtMs: atMs, Detail: t.describe()})
			return
		}
	}
}

// isRare reports whether too few samples show a symptom to reach its share of even the shortest run of samples.
// It is a cheap test that spares most moves the work of findFault.
func (j *Judge) isRare(symptom *symptom, pattern *state.Move) bool {
	t := j.newTally(symptom, pattern)
	for _, move := range j.Evidence.GetMoves() {
		if symptom.matches(j.Rules, pattern, move) {
			t.matching++
		}
	}
	return !t.reachesShare()
}

// findFault tests every run of samples that ends with the newest one and is long enough to judge by. It gives the
// tally of the shortest run that shows a fault.
func (j *Judge) findFault(symptom *symptom, pattern *state.Move) (t tally, isFault bool) {
	t = j.newTally(symptom, pattern)
	for _, move := range j.recentMoves() {
		t.add(j.Rules, move)
		if t.checked >= minShareBase && t.isFault() {
			return t, true
		}
	}
	return t, t.isFault()
}

// sharesSymptom reports whether any other item's recent move shares a symptom with the given item's move.
func (j *Judge) sharesSymptom(itemID uint64, move *state.Move) bool {
	for _, symptom := range symptoms {
		// Any two large moves match as scattered moves, which does not make them alike.
		if symptom.reason == ReasonScattered || !symptom.matches(j.Rules, move, move) {
			continue
		}
		for otherID, other := range j.recentMoves() {
			if otherID != itemID && symptom.matches(j.Rules, move, other) {
				return true
			}
		}
	}
	return false
}
