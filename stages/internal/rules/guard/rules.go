// Package guard decides which readings are believed. No price may alert until it
// is seen again after a wait, and a store whose parser looks broken is paused.
package guard

import "time"

// Rules say which prices are held, and for how long.
type Rules struct {
	// ConfirmAfter is how long a price must last if something speaks for it. Other waits are multiples of it.
	ConfirmAfter time.Duration
	// FareConfirmAfter is the same for a fare, and FareBounce how long after that it can still prove a glitch.
	FareConfirmAfter, FareBounce time.Duration
	// HoldPercent is the fall past which a price is kept out of sight while it waits, and so is a rise of the same factor.
	HoldPercent float64
	// DeepPercent is the fall past which a price looks like a mistake.
	DeepPercent float64
	// Window is how long a check counts as evidence.
	Window time.Duration
}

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
