package guard

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// Judge applies the rules to one store. Its methods do no I/O: they change its state and add to Out.
//
// Pass each event of a batch to HandleChange, HandleCheck or HandleCommand. Then load the items that ToReview names,
// and call Review. If no event comes, call ToReview and Review at WakeAt.
type Judge struct {
	Rules Rules
	// Name is the store's name.
	Name     string
	Health   *state.StoreHealth
	Evidence *state.Evidence
	// Items must hold the state, if there is any, of each item that an event or ToReview names.
	// Only a settled item may be left out, for a routine check: see IsSettled and IsRoutine.
	Items map[uint64]*state.GuardItem
	// PolledItems is how many of the store's items the scheduler checks.
	PolledItems int
	// Now is the time of decisions about the store. Readings are judged by their own times.
	Now time.Time
	Out Output

	// The fields below describe the item that is being judged, and are set anew for each.

	// storeSize is how many of the store's items can be read in the same way as the item, by polling or by push.
	storeSize int
	// isExcluded is set if the item is left out of the store's evidence: see CountsForStore.
	isExcluded bool
}

// CountsForStore reports whether an item's readings are evidence about its store's parser. Fares, and items that a
// user's selector reads, are not. Their own prices are guarded like any others.
func CountsForStore(item *schemas.Item) bool {
	return item.GetSelector() == "" && item.GetFlight() == nil
}

// beginEvent brings the store and the item up to date before a change or check is judged. The item may be nil.
func (j *Judge) beginEvent(item *state.GuardItem, source schemas.Source, atMs int64) {
	j.followStoreClock(atMs, source)
	if !j.isExcluded {
		j.Health.CheckedAtMs = max(j.Health.GetCheckedAtMs(), atMs)
	}
	j.storeSize = j.storeSizeFor(source)
	// The review after a long pause takes several batches, and may not have reached this item.
	if isHeldAs(item, quarantined) && !j.isPaused() {
		j.endQuarantine(item)
		j.markEdited(item)
	}
}

func (j *Judge) storeSizeFor(source schemas.Source) int {
	if isPolled(source) && j.PolledItems > 0 {
		return j.readableItems()
	}
	return int(j.Health.GetItems())
}

// isPolled reports whether the guard can ask for another reading from a source.
func isPolled(source schemas.Source) bool {
	return source != schemas.Source_SOURCE_PUSH && source != schemas.Source_SOURCE_UNSPECIFIED
}
