package polling

import (
	"cmp"
	"time"
)

const (
	// routineShare is the part of a store's rate that regular checks may take. The rest is for confirmations
	// and retries.
	routineShare = 0.85
	// plannedShare is the part of the daily allowance that regular checks may take. The rest is for
	// confirmations, retries, and the shorter gaps after a change.
	plannedShare = 0.91
	// minCapFloors is the lowest cap that a plan may set, in floors, however many checks there are to spare.
	minCapFloors = 2
	// seasonFloors is how long a store is in season after a sale begins, in floors: three days by default.
	seasonFloors = 288
	// gapPrecision makes the search for a gap stop within a hundredth of the best one.
	gapPrecision = 100
)

// Load is what a plan needs to know about one store.
type Load struct {
	// Items counts the store's watched items by tier.
	Items [Hot + 1]int
	// CrawlDelay is the least time between two requests that the store's robots.txt asks for.
	CrawlDelay time.Duration
	// InSeason halves the store's gaps, on top of the allowance, since most deals come in the days of a sale.
	InSeason bool
}

// Plan divides the daily allowance among the stores. The zero Plan is that of an installation with checks to spare.
type Plan struct {
	// coldGap is the gap of cold items at every store that is not in storeGaps.
	coldGap time.Duration
	// storeGaps has the gap of cold items at the stores that are in season or limited by their own rate.
	storeGaps map[string]time.Duration
	// hotHeavy holds the stores whose hot items alone take over half of the store's capacity.
	hotHeavy map[string]bool
}

// ColdGap returns the gap that the allowance affords a store's cold items.
func (p Plan) ColdGap(store string) time.Duration { return cmp.Or(p.storeGaps[store], p.coldGap) }

// GoesFirst reports whether an item's regular checks go ahead of a backlog.
// The checks of hot items do, unless they would leave too little for the store's other items.
func (p Plan) GoesFirst(store string, tier Tier) bool { return tier == Hot && !p.hotHeavy[store] }

// Plan finds the shortest gap, the same for all stores, that fits the daily allowance.
// Checks that a store cannot use because of its own rate limit go to the other stores.
func (r Rules) Plan(loads map[string]Load) Plan {
	total := func(coldGap time.Duration) (perSecond float64) {
		for _, load := range loads {
			perSecond += min(r.checkRate(load, coldGap), r.capacity(load))
		}
		return perSecond
	}
	plan := Plan{storeGaps: map[string]time.Duration{}, hotHeavy: map[string]bool{}}
	allowedPerSecond := plannedShare * float64(r.DailyChecks) / (24 * time.Hour).Seconds()
	plan.coldGap = r.shortestGap(total, allowedPerSecond)
	for store, load := range loads {
		capacity := r.capacity(load)
		hotPerSecond := float64(load.Items[Hot]) / r.Hot.Seconds()
		if hotPerSecond > capacity/2 {
			plan.hotHeavy[store] = true
		}
		gap := plan.coldGap
		if load.InSeason {
			gap /= 2
		}
		if r.checkRate(load, gap) > capacity {
			gap = r.shortestGap(func(coldGap time.Duration) float64 { return r.checkRate(load, coldGap) }, capacity)
		}
		if gap != plan.coldGap {
			plan.storeGaps[store] = gap
		}
	}
	return plan
}

// IsInSeason reports whether a store's last sale is recent.
func (r Rules) IsInSeason(saleAt, now time.Time) bool { return now.Sub(saleAt) < seasonFloors*r.Floor }

// Cap returns the longest gap of a tier, given the plan's gap for cold items.
// Warm items are checked twice as often as cold ones.
func (r Rules) Cap(tier Tier, coldGap time.Duration) time.Duration {
	switch tier {
	case Hot:
		return r.Hot
	case Warm:
		return min(max(coldGap/2, minCapFloors*r.Floor), r.Warm)
	default:
		return min(max(coldGap, minCapFloors*r.Floor), r.Ceiling)
	}
}

// checkRate returns the checks a second that a store's items take while none of them changes.
func (r Rules) checkRate(load Load, coldGap time.Duration) (perSecond float64) {
	for tier, items := range load.Items {
		perSecond += float64(items) / r.Cap(Tier(tier), coldGap).Seconds()
	}
	return perSecond
}

// capacity returns the regular checks a second that a store's rate limit allows.
func (r Rules) capacity(load Load) float64 {
	if load.CrawlDelay > 0 {
		return routineShare * min(r.Rate, 1/load.CrawlDelay.Seconds())
	}
	return routineShare * r.Rate
}

// shortestGap finds by bisection the shortest cold gap whose cost is within a limit.
// If there is none, it returns the ceiling.
func (r Rules) shortestGap(cost func(coldGap time.Duration) float64, limit float64) time.Duration {
	short, long := r.Floor, r.Ceiling
	for long-short > short/gapPrecision {
		if middle := short + (long-short)/2; cost(middle) <= limit {
			long = middle
		} else {
			short = middle + 1
		}
	}
	return long
}

// PlanEvery returns how often the plan is made again: every minute, with the default floor.
func (r Rules) PlanEvery() time.Duration { return max(r.Floor/retriesPerFloor, time.Second) }
