// Package match follows each item's standing price and decides which watches it fires.
package match

import (
	"cmp"
	"math/bits"
	"time"

	"github.com/pricetide/pricetide/internal/config"
)

// Rules are the thresholds of matching.
type Rules struct {
	config.Match
	// Debounce is the least time between two alerts of one watch.
	Debounce time.Duration
	// PausedRetry is how often a watch that waits for a paused store is looked at.
	PausedRetry time.Duration
	// FareGrace is how long a fare waits for a cheaper one on another of the watch's dates to be confirmed.
	FareGrace time.Duration
}

// New gives the rules that a config asks for. The waits that have no setting shrink with the guard's.
func New(cfg config.Config) Rules {
	return Rules{
		Match:       cfg.Match,
		Debounce:    cfg.Notify.Debounce,
		PausedRetry: min(max(cfg.Guard.ConfirmAfter, time.Second), time.Minute),
		FareGrace:   min(cfg.Guard.FareConfirmAfter, 2*time.Minute),
	}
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
