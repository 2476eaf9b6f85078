package guard

import (
	"iter"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// maxSamples bounds a store's evidence. A busy store is thus judged on its last few
// minutes, where a fault that has just begun is not diluted by the hour before it.
const maxSamples = 500

// sampleLife is over the longest gap between two checks, so that the samples also say how many items can be read.
const sampleLife = 25 * time.Hour

// sample takes a reading as evidence. One that was asked for because of what
// the item showed would skew the share, so it only updates the item's sample.
func (s *Judge) sample(item *state.GuardItem, source schemas.Source, atMs int64, was, move *state.Move) {
	pending := pendingOf(item)
	isWaiting := pending != nil && !isSilent(pending.GetMove()) && item.GetHoldState() != state.HoldState_HOLD_STATE_DISCARDED
	isAskedFor := isPolled(source) || atMs-pending.GetAtMs() < s.Rules.Window.Milliseconds()
	if isWaiting && isAskedFor && !s.paused() {
		s.refresh(item.GetItem().GetId(), atMs, move)
	} else {
		s.observe(item.GetItem().GetId(), atMs, was, move)
	}
}

// note makes a check its item's one sample, and the newest.
func (s *Judge) note(itemID uint64, atMs int64, move *state.Move) {
	if s.apart {
		return
	}
	s.dropSample(itemID)
	e, oldestMs := s.Evidence, s.Health.GetCheckedAtMs()-max(sampleLife, s.Rules.Window).Milliseconds()
	for len(e.GetSampled()) >= maxSamples || (len(e.GetSampled()) > 0 && e.SampledAtMs[0] < oldestMs) {
		delete(e.Moves, e.Sampled[0])
		e.Sampled, e.SampledAtMs = e.Sampled[1:], e.SampledAtMs[1:]
	}
	e.Sampled, e.SampledAtMs = append(e.Sampled, itemID), append(e.SampledAtMs, atMs)
	s.setMove(itemID, move)
}

func (s *Judge) dropSample(itemID uint64) {
	e := s.Evidence
	if at := slices.Index(e.GetSampled(), itemID); at >= 0 {
		e.Sampled, e.SampledAtMs = slices.Delete(e.Sampled, at, at+1), slices.Delete(e.SampledAtMs, at, at+1)
		delete(e.Moves, itemID)
	}
}

// readable gives how many of the store's polled items yield a price, up to maxSamples. Dead links have no sample.
func (s *Judge) readable() int { return min(s.Polled, len(s.Evidence.GetSampled())) }

// refresh updates an item's sample in its place, if it has one.
func (s *Judge) refresh(itemID uint64, atMs int64, move *state.Move) {
	if at := slices.Index(s.Evidence.GetSampled(), itemID); at >= 0 {
		s.Evidence.SampledAtMs[at] = atMs
		s.setMove(itemID, move)
	}
}

func (s *Judge) setMove(itemID uint64, move *state.Move) {
	switch {
	case move == nil:
		delete(s.Evidence.Moves, itemID)
	case s.Evidence.Moves == nil:
		s.Evidence.Moves = map[uint64]*state.Move{itemID: move}
	default:
		s.Evidence.Moves[itemID] = move
	}
}

func (s *Judge) isRecent(atMs int64) bool {
	return s.Health.GetCheckedAtMs()-atMs <= s.Rules.Window.Milliseconds()
}

// informative yields the item and move of each sample of the window that says something of the parser, newest first.
func (s *Judge) informative() iter.Seq2[uint64, *state.Move] {
	return func(yield func(uint64, *state.Move) bool) {
		e := s.Evidence
		for at, itemID := range slices.Backward(e.GetSampled()) {
			if move := e.Moves[itemID]; !isSilent(move) && s.isRecent(e.SampledAtMs[at]) && !yield(itemID, move) {
				return
			}
		}
	}
}

// checkedSince counts, up to a limit, the other items that were read since a time.
func (s *Judge) checkedSince(sinceMs int64, except uint64, limit int) int {
	count := 0
	for at, itemID := range slices.Backward(s.Evidence.GetSampled()) {
		if count >= limit {
			break
		}
		if s.Evidence.SampledAtMs[at] >= sinceMs && itemID != except {
			count++
		}
	}
	return count
}
