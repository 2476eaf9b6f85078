package guard

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// implausibleLife is how long an implausible price must last before other prices are measured from it, as a multiple
// of ConfirmAfter. That is 12 hours by default.
const implausibleLife = 72

// isImplausible reports whether a reading is very far from the item's last plausible price, and neither a marked sale
// nor the end of a sale explains it.
func (r Rules) isImplausible(item *state.GuardItem, reading *state.Reading) bool {
	plausible := lastPlausibleOf(item)
	if plausible.GetCurrency() != currencyOf(reading) || isKnownOffer(item, reading) {
		return false
	}
	from, to := plausible.GetMinor(), minorOf(reading)
	if fellOver(from, to, r.DeepPercent) {
		isMarkedSale := showsOldPrice(reading, from) && isRoundDiscount(from, to)
		return !isMarkedSale
	}
	return roseOver(max(from, item.GetRegularMinor()), to, r.DeepPercent)
}

// lastPlausibleOf gives the item's last confirmed price that could be bought and did not look like a mistake, or nil.
func lastPlausibleOf(item *state.GuardItem) *schemas.Money {
	confirmed := confirmedOf(item)
	isInDoubt := confirmed.GetImplausible() && isTransient(confirmed)
	if isBuyable(confirmed) && !isInDoubt {
		return confirmed.GetOffer().GetPrice()
	}
	return item.GetLastPlausible()
}

// implausibleUntil gives the time from which another reading shows that an implausible price is simply the price.
func (r Rules) implausibleUntil(reading *state.Reading) int64 {
	return reading.GetAtMs() + max(implausibleLife*r.ConfirmAfter.Milliseconds(), 1)
}

// mayBeError reports whether a reading is an implausible fall. Its alerts warn that the price may be an error.
func mayBeError(item *state.GuardItem, reading *state.Reading) bool {
	return reading.GetImplausible() && minorOf(reading) < lastPlausibleOf(item).GetMinor()
}
