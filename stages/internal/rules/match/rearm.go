package match

import (
	"math"
	"slices"

	"github.com/pricetide/pricetide/internal/base/state"
)

// BehindOnPeak gives a watch's last telling if its cheapest fare has been dearer since than the telling has noted.
// Only then can all of its fares have been dear at a time when NotePeak was not called.
func BehindOnPeak(told *state.AlertLog, cheapest *state.ItemPrice) *state.LoggedAlert {
	last := lastTelling(told, cheapest.GetCurrent().GetOffer().GetPrice().GetCurrency())
	if last == nil || peakSince(cheapest, last.GetSinceMs()) <= max(last.GetPeakMinor(), last.GetPrice().GetMinor()) {
		return nil
	}
	return last
}

// PeakOfCheapest gives the most that the cheapest of some fares has cost at one moment since a time.
// It is zero if there was always one that could not be bought, since the price of such a fare is not kept.
func PeakOfCheapest(fares []*state.ItemPrice, sinceMs int64) (peak int64) {
	var changes []int64
	for _, standing := range fares {
		for _, point := range standing.GetHistory() {
			if point.GetAtMs() >= sinceMs {
				changes = append(changes, point.GetAtMs())
			}
		}
	}
	slices.Sort(changes)
	for _, atMs := range slices.Compact(changes) {
		peak = max(peak, cheapestAt(fares, atMs))
	}
	return peak
}

// cheapestAt leaves out the fares that were not known yet. One must have been.
func cheapestAt(fares []*state.ItemPrice, atMs int64) int64 {
	cheapest := int64(math.MaxInt64)
	for _, standing := range fares {
		if next, _ := findPoint(standing.GetHistory(), atMs+1); next > 0 {
			cheapest = min(cheapest, standing.GetHistory()[next-1].GetMinor())
		}
	}
	return cheapest
}
