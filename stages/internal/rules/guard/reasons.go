package guard

// Why a reading is accepted, or goes to history only.
const (
	ReasonChange    = "ordinary_change"
	ReasonConfirmed = "confirmed"
	ReasonLate      = "late"
)

// Why a reading waits.
const (
	ReasonFirstPrice  = "first_price"
	ReasonNewSeller   = "new_seller"
	ReasonNewCurrency = "new_currency"
	ReasonRestock     = "restock"
	ReasonSmallDrop   = "small_drop"
	ReasonLargeDrop   = "large_drop"
	ReasonDeepDrop    = "deep_drop"
	ReasonLargeRise   = "large_rise"
	ReasonFareDrop    = "fare_drop"
	ReasonBetterFare  = "better_fare"
)

// Why a reading is rejected.
const (
	ReasonGlitch     = "glitch"
	ReasonSuperseded = "superseded"
	ReasonMisread    = "misread"
	ReasonBounced    = "fare_bounced"
)

// Why a store is paused: one reason for each symptom of a broken parser.
const (
	ReasonSameFactor = "same_factor"
	ReasonSamePrice  = "same_price"
	ReasonExtreme    = "extreme_moves"
	ReasonScattered  = "scattered_moves"
	ReasonCurrency   = "currency_changed"
	ReasonNoPrice    = "prices_missing"
)

// ReasonRecovered is why a store resumes by itself.
const ReasonRecovered = "store_recovered"
