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
	hotWatchers    = 100
	hotNearTargets = 10
	warmWatchers   = 10
	smallStore     = 500
	nearPercent    = 5
)

// Demand is the interest in an item.
type Demand struct {
	Watchers int
	// NearTargets counts the targets in the range that Near gives.
	NearTargets int
	// StoreItems counts the watched items of the item's store. Zero is unknown.
	StoreItems int
}

// Tier gives the tier that the demand earns.
func (d Demand) Tier() Tier {
	switch {
	case d.Watchers > hotWatchers, d.NearTargets >= hotNearTargets:
		return Hot
	case d.Watchers > warmWatchers, d.NearTargets > 0, 0 < d.StoreItems && d.StoreItems < smallStore:
		return Warm
	}
	return Cold
}

// Near gives the inclusive range of targets that a price is close to and has
// not met, in the price's own unit.
func Near(price int64) (from, to int64) {
	return price - price/(100/nearPercent), price - 1
}
