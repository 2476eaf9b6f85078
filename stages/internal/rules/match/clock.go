package match

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/clock"
)

// maxSkew is how far another process's clock may run ahead before a time that it wrote is taken to be wrong.
const maxSkew = time.Minute

// followClock moves a standing's times back as far as the guard has moved the item's, and reports whether it did.
func followClock(standing *state.ItemPrice, price *schemas.Price) bool {
	byMs := price.GetClockShiftMs() - standing.GetClockShiftMs()
	if byMs <= 0 {
		return false
	}
	times := []*int64{&standing.HeldAtMs, &standing.SeenAtMs}
	if shelf := standing.GetOtherCurrency(); shelf != nil {
		times = append(times, &shelf.LeftAtMs)
	}
	for _, quote := range []*state.Quote{standing.GetCurrent(), standing.GetPrevious()} {
		for _, news := range []*state.Quote{quote, quote.GetEarlierDrop(), quote.GetEarlierRestock()} {
			if news != nil {
				times = append(times, &news.SinceMs)
			}
		}
	}
	for _, point := range slices.Concat(standing.GetHistory(), standing.GetPeaks(), standing.GetOtherCurrency().GetHistory(), standing.GetOtherCurrency().GetPeaks()) {
		times = append(times, &point.AtMs)
	}
	clock.ShiftBack(byMs, times...)
	standing.ClockShiftMs = price.GetClockShiftMs()
	return true
}

// dropFutureImport lets a live reading replace an import that a wrong clock let in. The guard never sees imports.
func dropFutureImport(standing *state.ItemPrice, price *schemas.Price) {
	current, at := standing.GetCurrent(), price.GetObservedAtMs()
	if current.GetSource() != schemas.Source_SOURCE_IMPORT || price.GetVerdict() == schemas.Verdict_VERDICT_LATE {
		return
	}
	if clock.At(price.GetDecidedAtMs(), at, price.GetSource()).SteppedBackFrom(current.GetSinceMs()) {
		isFuture := func(point *state.Point) bool { return point.GetAtMs() >= at }
		standing.History = slices.DeleteFunc(standing.History, isFuture)
		standing.Peaks = slices.DeleteFunc(standing.Peaks, isFuture)
		standing.Current = nil
	}
}

// alignTellings moves what a watch was told of an item back as far as the item's standing has been moved since.
// Doing so only when the watch is next matched keeps a step of the clock from costing anything per watch.
func alignTellings(told *state.AlertLog, c Case) {
	for _, telling := range told.GetAlerts() {
		byMs := c.Price.GetClockShiftMs() - telling.GetClockShiftMs()
		if byMs > 0 && telling.GetItemId() == c.fareID() {
			clock.ShiftBack(byMs, &telling.SinceMs)
			telling.ClockShiftMs += byMs
		}
	}
}

// pastTime gives a time that must have passed. One that has not came from a wrong clock, and counts as long ago.
func pastTime(atMs int64, now time.Time) time.Time {
	if at := time.UnixMilli(atMs); !at.After(now.Add(maxSkew)) {
		return at
	}
	return time.UnixMilli(0)
}
