package guard

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fare"
)

// IsExpiredFare reports whether an item is a fare whose state is no longer needed, because its flight has left.
func IsExpiredFare(item *state.GuardItem, now time.Time) bool {
	flight := item.GetItem().GetFlight()
	return flight != nil && now.After(fare.ForgetAt(flight, time.UnixMilli(item.GetChangedAtMs())))
}

// CanForgetStore reports whether an idle store's state may be deleted: it has no items left, and no pause that waits
// for an operator. The store of all fares counts no items, and is always kept.
func CanForgetStore(name string, health *state.StoreHealth) bool {
	return name != fare.Store && health.GetItems() <= 0 && !needsOperator(health)
}
