package guard

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/clock"
)

// maxSkew is how far ahead a source's clock may run before its store's evidence is brought back to the present.
const maxSkew = 5 * time.Minute

// followClock moves an item's times to before a reading that is newer than they are, and reports whether it did.
// Dedup usually says that the clock stepped back, but cannot if it has lost its own state.
func (s *Judge) followClock(item *state.GuardItem, atMs int64, source schemas.Source, isKnownStep bool) bool {
	lastMs := item.GetChangedAtMs()
	isStep := isKnownStep || clock.At(s.Now.UnixMilli(), atMs, source).SteppedBackFrom(lastMs)
	if !isStep || lastMs < atMs {
		return false
	}
	shiftBack(item, lastMs-atMs+1)
	s.edit(item)
	return true
}

// shiftBack moves all of an item's times alike, which keeps their order and what is left of a hold.
func shiftBack(item *state.GuardItem, byMs int64) {
	times := []*int64{&item.ChangedAtMs}
	for _, seen := range []*state.Reading{item.GetAccepted(), item.GetPrevious(), item.GetHeld(), item.GetLowestUnconfirmed()} {
		if seen != nil {
			times = append(times, &seen.AtMs, &seen.DeadlineMs, &seen.TransientUntilMs)
		}
	}
	for i := range item.GetGlitchesAtMs() {
		times = append(times, &item.GlitchesAtMs[i])
	}
	clock.ShiftBack(byMs, times...)
	item.ClockShiftMs += byMs
}

// followStoreClock brings a store's times back from the future, where they would make every new sample look old.
func (s *Judge) followStoreClock(atMs int64, source schemas.Source) {
	nowMs, lastMs := s.Now.UnixMilli(), s.Health.GetCheckedAtMs()
	if lastMs-max(nowMs, atMs) <= min(maxSkew, s.Rules.Window/2).Milliseconds() {
		return
	}
	if !clock.At(nowMs, atMs, source).SteppedBackFrom(lastMs) {
		return
	}
	e := s.Evidence
	times := []*int64{&s.Health.CheckedAtMs, &e.ProbedAtMs, &e.SaleAtMs, &e.SaleBeganMs, &s.Health.SaleAtMs, &e.RereadUntilMs}
	for i := range e.GetSampledAtMs() {
		times = append(times, &e.SampledAtMs[i])
	}
	for _, pause := range []*state.Pause{s.Health.GetPause(), e.GetEnded()} {
		if pause != nil {
			times = append(times, &pause.SinceMs, &pause.LastSuspectAtMs, &pause.NotifiedAtMs)
		}
	}
	for _, at := range times {
		*at = min(*at, atMs-1)
	}
}
