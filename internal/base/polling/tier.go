package polling

// Tier is how much an item's price matters.
type Tier int

// The tiers.
const (
	Cold Tier = iota
	Warm
	Hot
)

const (
	// An item is hot with more than hotWatchers, or with at least hotNearTargets.
	hotWatchers    = 100
	hotNearTargets = 10
	// An item is warm with more than warmWatchers, or at a store with fewer watched items than smallStoreItems.
	warmWatchers    = 10
	smallStoreItems = 500
	// A target is near if it is below the price by at most nearPercent.
	nearPercent = 5
)

// Demand is the interest in an item.
type Demand struct {
	Watchers int
	// NearTargets counts the targets in the range that Near returns.
	NearTargets int
	// StoreItems counts the watched items of the item's store. Zero is unknown.
	StoreItems int
}

// Tier returns the tier that the demand earns.
func (d Demand) Tier() Tier {
	switch {
	case d.Watchers > hotWatchers, d.NearTargets >= hotNearTargets:
		return Hot
	case d.Watchers > warmWatchers, d.NearTargets > 0, 0 < d.StoreItems && d.StoreItems < smallStoreItems:
		return Warm
	}
	return Cold
}

// Near returns the inclusive range of targets that are just below a price, in the price's own unit.
func Near(price int64) (from, to int64) {
	return price - price/(100/nearPercent), price - 1
}
