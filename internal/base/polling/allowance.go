package polling

import (
	"cmp"
	"time"
)

const (
	// routineShare is the part of a store's rate that regular checks may take. The rest is for confirmations and retries.
	routineShare = 0.85
	// plannedShare is the same for the daily allowance, which also pays for the shorter gaps after a change.
	plannedShare = 0.91
	// quietFloors is how many floors the gap of an unchanged item may always grow to.
	quietFloors = 2
	// seasonFloors is how long after a sale its store is in season: three days by default.
	seasonFloors = 288
)

// Load is what one store asks of the allowance.
type Load struct {
	// Items counts them by tier.
	Items [Hot + 1]int
	// CrawlDelay is the least time between two requests that its robots.txt asks for.
	CrawlDelay time.Duration
	// InSeason halves its gaps, beyond the allowance. Deals come thickest in the days of a sale.
	InSeason bool
}

// Plan shares out the allowance. The zero Plan is that of an installation with checks to spare.
type Plan struct {
	// shared is the gap of cold items, but at the stores that have their own.
	shared time.Duration
	own    map[string]time.Duration
	// crowded holds the stores whose hot items alone take over half of what they can bear.
	crowded map[string]bool
}

// ColdGap gives the longest gap that the allowance calls for at a store.
func (p Plan) ColdGap(store string) time.Duration { return cmp.Or(p.own[store], p.shared) }

// GoesFirst reports whether an item's regular checks go ahead of a backlog.
// Those of hot items do, unless they would leave too little for the rest.
func (p Plan) GoesFirst(store string, tier Tier) bool { return tier == Hot && !p.crowded[store] }

// Plan gives all stores the shortest gap that fits the daily allowance. What a store's own rate keeps it from using goes to the others.
func (r Rules) Plan(loads map[string]Load) Plan {
	total := func(coldGap time.Duration) (perSecond float64) {
		for _, load := range loads {
			perSecond += min(r.demand(load, coldGap), r.supply(load))
		}
		return perSecond
	}
	plan := Plan{own: map[string]time.Duration{}, crowded: map[string]bool{}}
	plan.shared = r.shortestGap(total, plannedShare*float64(r.DailyChecks)/(24*time.Hour).Seconds())
	for store, load := range loads {
		if float64(load.Items[Hot])/r.Hot.Seconds() > r.supply(load)/2 {
			plan.crowded[store] = true
		}
		gap := plan.shared
		if load.InSeason {
			gap /= 2
		}
		if supply := r.supply(load); r.demand(load, gap) > supply {
			gap = r.shortestGap(func(coldGap time.Duration) float64 { return r.demand(load, coldGap) }, supply)
		}
		if gap != plan.shared {
			plan.own[store] = gap
		}
	}
	return plan
}

// IsInSeason reports whether a store's last sale is recent.
func (r Rules) IsInSeason(saleAt, now time.Time) bool { return now.Sub(saleAt) < seasonFloors*r.Floor }

// Cap gives the longest gap of a tier, where a plan gives cold items coldGap. Warm ones are checked twice as often.
func (r Rules) Cap(tier Tier, coldGap time.Duration) time.Duration {
	switch tier {
	case Hot:
		return r.Hot
	case Warm:
		return min(max(coldGap/2, quietFloors*r.Floor), r.Warm)
	default:
		return min(max(coldGap, quietFloors*r.Floor), r.Ceiling)
	}
}

// demand gives the checks a second that a store's unchanged items take.
func (r Rules) demand(load Load, coldGap time.Duration) (perSecond float64) {
	for tier, items := range load.Items {
		perSecond += float64(items) / r.Cap(Tier(tier), coldGap).Seconds()
	}
	return perSecond
}

// supply gives the regular checks a second that a store can bear.
func (r Rules) supply(load Load) float64 {
	if load.CrawlDelay > 0 {
		return routineShare * min(r.Rate, 1/load.CrawlDelay.Seconds())
	}
	return routineShare * r.Rate
}

// shortestGap finds, to a hundredth, the shortest cold gap whose cost is within a limit. Failing that, it gives the ceiling.
func (r Rules) shortestGap(cost func(coldGap time.Duration) float64, limit float64) time.Duration {
	short, long := r.Floor, r.Ceiling
	for long-short > short/100 {
		if middle := short + (long-short)/2; cost(middle) <= limit {
			long = middle
		} else {
			short = middle + 1
		}
	}
	return long
}

// PlanEvery is how often the plan is made afresh: a minute under the default floor.
func (r Rules) PlanEvery() time.Duration { return max(r.Floor/retriesPerFloor, time.Second) }
