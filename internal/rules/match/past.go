package match

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/state"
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
	// last is set only if no other seller came after it.
	last, low, usual int64
	mean             float64
	lengthMs         int64
	soldOut          bool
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

func pastOf(trail []*state.Point, now *state.Point) past {
	var (
		result         past
		week           []spell
		sellerUnbroken = true
		isNewest       = true
	)
	count, _ := findPoint(trail, now.GetAtMs())
	end := now.GetAtMs()
	for _, point := range slices.Backward(trail[:count]) {
		minor, isOwn := point.GetMinor(), point.GetSeller() == now.GetSeller()
		if minor != 0 && (isOwn || point.GetMixed()) && end > now.GetAtMs()-lowWindowMs {
			result.low = min(cmp.Or(result.low, minor), minor)
		}
		if point.GetFleeting() {
			continue // Its time goes to the price before it.
		}
		if isNewest {
			result.soldOut, isNewest = minor == 0, false
		}
		sellerUnbroken = sellerUnbroken && isOwn
		if minor != 0 && isOwn {
			if sellerUnbroken {
				result.last = cmp.Or(result.last, minor)
			}
			if lengthMs := end - max(point.GetAtMs(), now.GetAtMs()-meanWindowMs); lengthMs > 0 {
				week = append(week, spell{minor, lengthMs})
			}
			result.lengthMs = now.GetAtMs() - point.GetAtMs()
		}
		end = point.GetAtMs()
	}
	result.mean, result.usual = summarize(week)
	result.usual = cmp.Or(result.usual, result.last)
	return result
}

func summarize(spells []spell) (mean float64, usual int64) {
	var sum, total float64
	for _, s := range spells {
		sum, total = sum+float64(s.minor)*float64(s.lengthMs), total+float64(s.lengthMs)
	}
	slices.SortFunc(spells, func(a, b spell) int { return cmp.Compare(a.minor, b.minor) })
	var covered float64
	for _, s := range spells {
		if covered += float64(s.lengthMs); covered >= usualShare*total {
			return sum / total, s.minor
		}
	}
	return 0, 0
}
