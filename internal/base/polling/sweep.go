package polling

import (
	"cmp"
	"iter"
	"slices"
	"time"
)

// Swept is an item of a store that is being swept.
type Swept struct {
	ItemID uint64
	Tier   Tier
}

// Sweep yields the time by which each item is to be checked. It takes them in the order in which they are due, and sorts them.
// Hot ones go at once. The others follow by tier, with room for a confirmation each, so that no queue builds up.
func (r Rules) Sweep(began time.Time, items []Swept) iter.Seq2[uint64, time.Time] {
	slices.SortStableFunc(items, func(a, b Swept) int { return cmp.Compare(b.Tier, a.Tier) })
	spacing := time.Duration(2 / r.Rate * float64(time.Second))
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
