package guard

import (
	"iter"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// maxSamples bounds a store's evidence. A busy store is thus judged on its last few minutes, where a fault that has
// just begun is not diluted by the hour before it.
const maxSamples = 500

// sampleLife is longer than any gap between two checks of an item, so the samples also say how many items can be read.
const sampleLife = 25 * time.Hour

// sample is what one check of an item shows about the store's parser. The evidence keeps each item's latest.
type sample struct {
	itemID uint64
	atMs   int64
	// move is what the item shows now, and previousMove what it showed before the check.
	move, previousMove *state.Move

	// source and isChange are needed only by sampleReading.
	source   schemas.Source
	isChange bool
}

// sampleReading takes a successful check as evidence. A follow-up only updates the item's sample in place: if it
// counted as the newest check, items with a suspicious move would crowd out the others and skew the shares.
func (j *Judge) sampleReading(item *state.GuardItem, s sample) {
	if !j.isPaused() && j.Rules.isFollowUp(item, s) {
		j.updateSample(s)
	} else {
		j.weighSample(s)
	}
}

// isFollowUp reports whether a check was probably made because the item's pending reading needs a second one.
func (r Rules) isFollowUp(item *state.GuardItem, s sample) bool {
	pending := pendingOf(item)
	switch {
	case pending == nil, isSilent(pending.GetMove()), item.GetHoldState() == discarded:
		return false
	case isPolled(s.source):
		return true // The guard has asked for a recheck.
	default:
		// The guard cannot ask for a push, but a scraper may soon repeat a price to confirm it.
		return !s.isChange && s.atMs-pending.GetAtMs() < r.Window.Milliseconds()
	}
}

// weighSample adds a sample to the evidence, and pauses or resumes the store if the evidence then calls for it.
func (j *Judge) weighSample(s sample) {
	if j.isExcluded {
		return
	}
	j.addSample(s)
	if j.isPaused() {
		j.trackRecovery(s)
		return
	}
	// Only a polled price gets a recheck that shows whether it lasts. Other moves count in full at once.
	awaitsRecheck := s.move.GetPolled() && isPriceMove(s.move)
	j.pauseIfBroken(s.move, s.atMs, !awaitsRecheck)
}

// addSample makes a sample the store's newest, in place of the item's earlier one, and drops those that are too old.
func (j *Judge) addSample(s sample) {
	j.removeSample(s.itemID)
	e := j.Evidence
	oldestMs := j.Health.GetCheckedAtMs() - max(sampleLife, j.Rules.Window).Milliseconds()
	for len(e.Sampled) >= maxSamples || (len(e.Sampled) > 0 && e.SampledAtMs[0] < oldestMs) {
		delete(e.Moves, e.Sampled[0])
		e.Sampled = e.Sampled[1:]
		e.SampledAtMs = e.SampledAtMs[1:]
	}
	e.Sampled = append(e.Sampled, s.itemID)
	e.SampledAtMs = append(e.SampledAtMs, s.atMs)
	j.setMove(s.itemID, s.move)
}

// updateSample changes the item's sample, if it has one, without making it the newest.
func (j *Judge) updateSample(s sample) {
	if i := slices.Index(j.Evidence.GetSampled(), s.itemID); i >= 0 {
		j.Evidence.SampledAtMs[i] = s.atMs
		j.setMove(s.itemID, s.move)
	}
}

func (j *Judge) removeSample(itemID uint64) {
	e := j.Evidence
	if i := slices.Index(e.Sampled, itemID); i >= 0 {
		e.Sampled = slices.Delete(e.Sampled, i, i+1)
		e.SampledAtMs = slices.Delete(e.SampledAtMs, i, i+1)
		delete(e.Moves, itemID)
	}
}

// setMove records the move of an item's sample. Most moves are steady, and those are not kept.
func (j *Judge) setMove(itemID uint64, move *state.Move) {
	switch {
	case isSteady(move):
		delete(j.Evidence.Moves, itemID)
	case j.Evidence.Moves == nil:
		j.Evidence.Moves = map[uint64]*state.Move{itemID: move}
	default:
		j.Evidence.Moves[itemID] = move
	}
}

// readableItems gives how many of the store's polled items yield a price, up to maxSamples. Dead links have no sample.
func (j *Judge) readableItems() int { return min(j.PolledItems, len(j.Evidence.GetSampled())) }

// recentMoves yields the item id and move of each sample within the window, newest first. It skips silent moves.
func (j *Judge) recentMoves() iter.Seq2[uint64, *state.Move] {
	return func(yield func(uint64, *state.Move) bool) {
		e := j.Evidence
		oldestMs := j.Health.GetCheckedAtMs() - j.Rules.Window.Milliseconds()
		for i, itemID := range slices.Backward(e.Sampled) {
			move := e.Moves[itemID]
			if isSilent(move) || e.SampledAtMs[i] < oldestMs {
				continue
			}
			if !yield(itemID, move) {
				return
			}
		}
	}
}

// hasOtherSamplesSince reports whether at least wanted items, besides the one given, were read since a time.
func (j *Judge) hasOtherSamplesSince(sinceMs int64, itemID uint64, wanted int) bool {
	count := 0
	for i, otherID := range slices.Backward(j.Evidence.GetSampled()) {
		if count >= wanted {
			break
		}
		if otherID != itemID && j.Evidence.SampledAtMs[i] >= sinceMs {
			count++
		}
	}
	return count >= wanted
}
