package guard

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fare"
)

// isBetterFare reports whether a fare has improved in something other than price: its class, or in being fresh.
func isBetterFare(earlier, reading *state.Reading) bool {
	before, after := earlier.GetOffer().GetFare(), reading.GetOffer().GetFare()
	return fare.IsUpgrade(before, after) || (before.GetStale() && !after.GetStale())
}
