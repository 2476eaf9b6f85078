// Package match follows each item's standing price and decides which watches it fires.
package match

import (
	"cmp"
	"math/bits"
	"time"
)

// Rules are the thresholds of matching. Percentages are whole or fractional, such as 2 or 2.5.
type Rules struct {
	// Debounce is the least time between two alerts of one watch.
	Debounce time.Duration
	// RefirePercent is how far under the price last told a price must be to be told too.
	RefirePercent float64
	// RearmPercent is how far over its target a price must rise for a watch to start afresh.
	RearmPercent float64
	// MeanDropPercent is how far under the 7-day mean, or the usual price, counts as a drop.
	MeanDropPercent float64
	// MinDropPercent is the least fall from the last price that counts, and MinHistory what the rule of the mean needs.
	MinDropPercent float64
	MinHistory     time.Duration
	// BigDrops holds, by currency, the fall in minor units from the usual price that counts whatever its percentage.
	BigDrops map[string]int64
	// PausedRetry is how often a watch that waits for a paused store is looked at.
	PausedRetry time.Duration
	// FareGrace is how long a fare waits for a cheaper one on another of the watch's dates to be confirmed.
	FareGrace time.Duration
}

// Why a watch fired.
const (
	ReasonTargetMet   = "target_met"
	ReasonBelowMean   = "below_7_day_mean"
	ReasonNewLow      = "new_30_day_low"
	ReasonBigDrop     = "big_drop"
	ReasonBackInStock = "back_in_stock"
	ReasonBetterClass = "better_class"
)

// Why it did not.
const (
	ReasonAlreadyTold    = "already_told"
	ReasonDebounce       = "told_recently"
	ReasonStorePaused    = "store_paused"
	ReasonSmallDrop      = "not_a_notable_drop"
	ReasonSoldOut        = "sold_out"
	ReasonPriceGone      = "price_gone"
	ReasonSuperseded     = "superseded"
	ReasonLastSeat       = "last_seat"
	ReasonStaleFare      = "stale_fare"
	ReasonCheaperPending = "cheaper_fare_pending"
	// ReasonOtherCurrency is for a target that was set before the item's currency changed.
	ReasonOtherCurrency = "other_currency"
)

const basisPoints = 10_000

// compareScaled compares amount with base changed by a percentage, exactly: 98 is 2% under 100.
func compareScaled(amount, base int64, percent float64) int {
	factor := uint64(max(basisPoints+percent*100+0.5, 0))
	leftHigh, leftLow := bits.Mul64(uint64(amount), basisPoints)
	rightHigh, rightLow := bits.Mul64(uint64(base), factor)
	return cmp.Or(cmp.Compare(leftHigh, rightHigh), cmp.Compare(leftLow, rightLow))
}

func isAtLeastUnder(amount, base int64, percent float64) bool {
	return amount < base && compareScaled(amount, base, -percent) <= 0
}

func isAtLeastOver(amount, base int64, percent float64) bool {
	return amount > base && compareScaled(amount, base, percent) >= 0
}
