// Package guard decides which readings are believed. No price may alert until it
// is seen again after a wait, and a store whose parser looks broken is paused.
package guard

import (
	"time"

	"github.com/pricetide/pricetide/internal/config"
)

// Rules say which prices are held, and for how long.
type Rules config.Guard

// Why a reading is accepted.
const (
	ReasonChange    = "ordinary_change"
	ReasonConfirmed = "confirmed"
	ReasonOperator  = "operator"
	ReasonRecovered = "store_recovered"
	ReasonLate      = "late"
)

// Why it waits.
const (
	ReasonFirstPrice  = "first_price"
	ReasonNewSeller   = "new_seller"
	ReasonNewCurrency = "new_currency"
	ReasonRestock     = "restock"
	ReasonSmallDrop   = "small_drop"
	ReasonLargeDrop   = "large_drop"
	ReasonDeepDrop    = "deep_drop"
	ReasonLargeRise   = "large_rise"
	ReasonStorePaused = "store_paused"
	ReasonFareDrop    = "fare_drop"
	ReasonBetterFare  = "better_fare"
)

// Why it is thrown out.
const (
	ReasonGlitch     = "glitch"
	ReasonSuperseded = "superseded"
	ReasonMisread    = "misread"
	ReasonBounced    = "fare_bounced"
)

const (
	remindEvery = 24 * time.Hour
	// lostFor is how long a page without a price counts against its store. After that it is the page's own problem.
	lostFor = 48 * time.Hour
	dayMs   = int64(24 * time.Hour / time.Millisecond)
)

// fellOver reports whether to is more than a percentage under from.
func fellOver(from, to int64, percent float64) bool {
	return float64(to)*100 < float64(from)*(100-percent)
}

func movedOver(from, to int64, percent float64) bool {
	return fellOver(from, to, percent) || fellOver(to, from, percent)
}

// probeEvery is the least time between two requests for other items' checks.
func (r Rules) probeEvery() time.Duration { return max(r.ConfirmAfter, time.Second) }
