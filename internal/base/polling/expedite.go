package polling

import (
	"cmp"
	"iter"
	"slices"
	"time"
)

// requestsPerExpedited leaves room for a confirmation after each expedited check.
const requestsPerExpedited = 2

// QueuedItem is an item that is waiting for its next check.
type QueuedItem struct {
	ItemID uint64
	Tier   Tier
}

// Expedite brings a store's checks forward when a sale begins, and yields the time by which each item is to
// be checked. Hot items go at once. The others follow by tier, slowly enough that no backlog builds up.
//
// It expects the items in the order in which they are due, and sorts them in place.
func (r Rules) Expedite(began time.Time, items []QueuedItem) iter.Seq2[uint64, time.Time] {
	slices.SortStableFunc(items, func(a, b QueuedItem) int { return cmp.Compare(b.Tier, a.Tier) })
	spacing := time.Duration(requestsPerExpedited / r.Rate * float64(time.Second))
	return func(yield func(uint64, time.Time) bool) {
		for place, item := range items {
			at := began.Add(time.Duration(place) * spacing)
			if item.Tier == Hot {
				at = began
			}
			if !yield(item.ItemID, at) {
				return
			}
		}
	}
}
