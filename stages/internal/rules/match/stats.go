package match

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

const (
	meanWindowMs = int64(7 * 24 * time.Hour / time.Millisecond)
	// usualShare is the part of the week that an item must have cost a price or less, for that to be usual.
	usualShare = 0.25
)

// past is one seller's buyable prices before a point. Amounts are zero where there are none.
// Only the low counts fleeting prices, so that "lowest" is never claimed against what history shows.
type past struct {
	last, low, usual, median int64
	// dealLow is the lowest price since the item was last not far under its mean. Without such a deal, it is last,
	// or the price of another seller that came after that, if it is lower.
	dealLow  int64
	mean     float64
	lengthMs int64
	soldOut  bool
}

// comparison is nil with under a day of history.
func (p past) comparison(currency string) *schemas.Comparison {
	days := min(p.lengthMs, lowWindowMs) / (24 * time.Hour).Milliseconds()
	if days == 0 || p.low == 0 || p.mean == 0 {
		return nil
	}
	return &schemas.Comparison{
		Low: &schemas.Money{Minor: p.low, Currency: currency}, Mean: &schemas.Money{Minor: int64(math.Round(p.mean)), Currency: currency}, Days: int32(days),
	}
}

// spell is a price and for how long it stood.
type spell struct{ minor, lengthMs int64 }

func (r Rules) pastOf(trail []*state.Point, now *state.Point) past {
	var (
		result   past
		week     []spell
		newest   int64
		isNewest = true
	)
	count, _ := findPoint(trail, now.GetAtMs())
	end := now.GetAtMs()
	for _, point := range slices.Backward(trail[:count]) {
		minor, isOwn := point.GetMinor(), point.GetSeller() == now.GetSeller()
		if minor != 0 && (isOwn || point.GetMixed()) && end > now.GetAtMs()-lowWindowMs {
			result.low = min(cmp.Or(result.low, minor), minor)
		}
		if point.GetTransient() {
			continue // Its time goes to the price before it.
		}
		if isNewest {
			result.soldOut, isNewest = minor == 0, false
		}
		newest = cmp.Or(newest, minor)
		if minor != 0 && isOwn {
			result.last = cmp.Or(result.last, minor)
			if lengthMs := end - max(point.GetAtMs(), now.GetAtMs()-meanWindowMs); lengthMs > 0 {
				week = append(week, spell{minor, lengthMs})
			}
			result.lengthMs = now.GetAtMs() - point.GetAtMs()
		}
		end = point.GetAtMs()
	}
	result.mean, result.usual, result.median = meanOf(week), quantile(week, usualShare), quantile(week, 0.5)
	result.usual, result.dealLow = cmp.Or(result.usual, result.last), min(result.last, newest)
	for _, s := range week {
		if !r.isUnderMean(s.minor, result.mean) {
			break
		}
		result.dealLow = min(result.dealLow, s.minor)
	}
	return result
}

func lengthOf(spells []spell) (totalMs float64) {
	for _, s := range spells {
		totalMs += float64(s.lengthMs)
	}
	return totalMs
}

func meanOf(spells []spell) float64 {
	var sum float64
	for _, s := range spells {
		sum += float64(s.minor) * float64(s.lengthMs)
	}
	return sum / max(lengthOf(spells), 1)
}

// quantile gives the lowest price at or under which a share of the time was spent, or zero.
func quantile(spells []spell, share float64) int64 {
	leftMs := share * lengthOf(spells)
	for _, s := range slices.SortedFunc(slices.Values(spells), func(a, b spell) int { return cmp.Compare(a.minor, b.minor) }) {
		if leftMs -= float64(s.lengthMs); leftMs <= 0 {
			return s.minor
		}
	}
	return 0
}
