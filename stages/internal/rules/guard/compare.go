package guard

import (
	"math"

	"github.com/pricetide/pricetide/internal/base/state"
)

// listPriceTolerancePercent is how far a list price may be from an earlier price and still count as that price.
const listPriceTolerancePercent = 1

// minorOf gives a reading's price in minor units, such as cents. It is zero for a nil reading.
func minorOf(reading *state.Reading) int64 { return reading.GetOffer().GetPrice().GetMinor() }

func currencyOf(reading *state.Reading) string { return reading.GetOffer().GetPrice().GetCurrency() }

func sellerOf(reading *state.Reading) string { return reading.GetOffer().GetSeller() }

func isBuyable(reading *state.Reading) bool { return reading.GetOffer().Buyable() }

func isFare(reading *state.Reading) bool { return reading.GetOffer().GetFare() != nil }

func isSameOffer(a, b *state.Reading) bool { return a.GetOffer().Hash() == b.GetOffer().Hash() }

// isComparable reports whether a reading has the currency and seller of an earlier one, which may be nil.
func isComparable(earlier, reading *state.Reading) bool {
	return earlier.GetOffer() != nil &&
		currencyOf(earlier) == currencyOf(reading) &&
		sellerOf(earlier) == sellerOf(reading)
}

// isNear reports whether a change between two prices is too small to be held.
func (r Rules) isNear(a, b *state.Reading) bool {
	return !movedOver(minorOf(a), minorOf(b), r.HoldPercent)
}

// fellOver reports whether a price fell by more than a percentage.
func fellOver(from, to int64, percent float64) bool {
	return float64(to)*100 < float64(from)*(100-percent)
}

// roseOver reports whether a price rose by more than it takes to undo a fall of a percentage.
// For 40%, that is a factor of 1.67.
func roseOver(from, to int64, percent float64) bool { return fellOver(to, from, percent) }

func movedOver(from, to int64, percent float64) bool {
	return fellOver(from, to, percent) || roseOver(from, to, percent)
}

// showsOldPrice reports whether a reading's page shows an earlier price as its list price, as in a marked sale.
func showsOldPrice(reading *state.Reading, oldMinor int64) bool {
	list := reading.GetOffer().GetListPrice().GetMinor()
	return list != 0 && !movedOver(list, oldMinor, listPriceTolerancePercent)
}

// isRoundDiscount reports whether a price is a list price less a percentage that a shop would advertise.
func isRoundDiscount(list, price int64) bool {
	const (
		deepestPercent = 90.5
		stepPercent    = 5
		// tolerancePoints allows for prices that are rounded to end in 99.
		tolerancePoints = 1
	)
	percent := 100 * (1 - float64(price)/float64(list))
	return percent <= deepestPercent && math.Abs(math.Remainder(percent, stepPercent)) <= tolerancePoints
}
