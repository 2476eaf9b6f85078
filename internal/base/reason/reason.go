// Package reason names why the guard gives a reading its verdict. The values are stored, and shown in SQL and the API.
package reason

// Why a reading is accepted.
const (
	Change    = "ordinary_change"
	Confirmed = "confirmed"
	Operator  = "operator"
	Recovered = "store_recovered"
	Late      = "late"
)

// Why a reading waits.
const (
	FirstPrice  = "first_price"
	NewSeller   = "new_seller"
	NewCurrency = "new_currency"
	Restock     = "restock"
	SmallDrop   = "small_drop"
	LargeDrop   = "large_drop"
	DeepDrop    = "deep_drop"
	LargeRise   = "large_rise"
	StorePaused = "store_paused"
	FareDrop    = "fare_drop"
	BetterFare  = "better_fare"
)

// Why a reading is thrown out.
const (
	Glitch     = "glitch"
	Superseded = "superseded"
	Misread    = "misread"
	Bounced    = "fare_bounced"
)
