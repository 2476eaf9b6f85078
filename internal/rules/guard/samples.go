package guard

import (
	"iter"
	"slices"

	"github.com/pricetide/pricetide/internal/state"
)

// maxSamples bounds a store's evidence. A busy store is thus judged on its last few
// minutes, where a fault that has just begun is not diluted by the hour before it.
const maxSamples = 500

// note makes a check its item's one sample, and the newest.
func (s *Store) note(itemID uint64, atMs int64, move *state.Move) {
	if s.apart {
		return
	}
	s.Health.CheckedAtMs = max(s.Health.GetCheckedAtMs(), atMs)
	samples := s.Evidence.GetSamples()
	var spare *state.Sample
	if at := s.indexOf(itemID); at >= 0 {
		spare = samples[at]
		samples = slices.Delete(samples, at, at+1)
	}
	for len(samples) >= maxSamples || (len(samples) > 0 && !s.isRecent(samples[0])) {
		spare, samples = samples[0], samples[1:]
		delete(s.sampled, spare.GetItemId())
	}
	if spare == nil {
		spare = &state.Sample{}
	}
	spare.ItemId, spare.AtMs, spare.Move = itemID, atMs, move
	samples = append(samples, spare)
	s.Evidence.Samples, s.sampled[itemID] = samples, struct{}{}
}

// refresh updates an item's sample in its place, if it has one.
func (s *Store) refresh(itemID uint64, atMs int64, move *state.Move) {
	if at := s.indexOf(itemID); at >= 0 {
		s.Evidence.Samples[at].AtMs, s.Evidence.Samples[at].Move = atMs, move
	}
}

func (s *Store) indexOf(itemID uint64) int {
	if s.sampled == nil {
		s.sampled = make(map[uint64]struct{}, len(s.Evidence.GetSamples()))
		for _, sample := range s.Evidence.GetSamples() {
			s.sampled[sample.GetItemId()] = struct{}{}
		}
	}
	if _, has := s.sampled[itemID]; !has {
		return -1
	}
	return slices.IndexFunc(s.Evidence.GetSamples(), func(sample *state.Sample) bool { return sample.GetItemId() == itemID })
}

func (s *Store) isRecent(sample *state.Sample) bool {
	return s.Health.GetCheckedAtMs()-sample.GetAtMs() <= s.Rules.Window.Milliseconds()
}

// informative yields the samples of the window that say something of the parser, newest first.
func (s *Store) informative() iter.Seq[*state.Sample] {
	return func(yield func(*state.Sample) bool) {
		for _, sample := range slices.Backward(s.Evidence.GetSamples()) {
			if sample.GetMove().GetKind() != state.Move_KIND_SILENT && s.isRecent(sample) && !yield(sample) {
				return
			}
		}
	}
}

// checkedSince counts, up to a limit, the other items that were tried since a time.
func (s *Store) checkedSince(sinceMs int64, except uint64, limit int) int {
	count := 0
	for _, sample := range slices.Backward(s.Evidence.GetSamples()) {
		if count >= limit {
			break
		}
		if sample.GetAtMs() >= sinceMs && sample.GetItemId() != except {
			count++
		}
	}
	return count
}
