package sim

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/schemas"
)

const (
	watchesPerUser = 2.5
	// targetChance is the share of the watches that have a target.
	targetChance = 0.7
	deadLinks    = 150

	// productsPerHousehold gives the full world 80 households.
	productsPerHousehold = 1_000
	shopsPerHousehold    = 4
	// maxHouseholdProducts is the most that a household watches at one shop.
	maxHouseholdProducts = 2
	// With householdBreakageChance, the prices of a household's shop are misread for some hours, by that factor.
	householdBreakageChance = 0.2
	householdBreakageFactor = 0.1
)

// targetShare is a watch's target as a share of its product's first price.
var targetShare = interval{0.6, 0.97}

var userZones = []*time.Location{
	time.FixedZone("", -8*60*60),
	time.FixedZone("", -5*60*60),
	time.UTC,
	time.FixedZone("", 5*60*60+30*60),
}

// anyDrop is the target of a watch that has none.
const anyDrop = math.MaxInt64

// watch is on a product, or on the route whose first fare that product is.
type watch struct {
	product, user int
	// target is in cents.
	target int64
}

func byTarget(a, b watch) int { return cmp.Compare(a.target, b.target) }

// addWatches gives each product one watch, and shares out the rest by Zipf's law.
func (w *world) addWatches(rng random, count int) {
	w.zones = make([]*time.Location, int(float64(count)/watchesPerUser))
	for user := range w.zones {
		w.zones[user] = userZones[rng.IntN(len(userZones))]
	}
	var totalWeight, weightSoFar float64
	for rank := range w.products {
		totalWeight += 1 / float64(rank+1)
	}
	spare := float64(count - len(w.products))
	for rank := range w.products {
		weightSoFar += 1 / float64(rank+1)
		p := &w.products[rank]
		p.firstWatch = len(w.watches)
		p.endWatch = rank + 1 + int(math.Round(weightSoFar/totalWeight*spare))
		for len(w.watches) < p.endWatch {
			target := inventTarget(rng, p.truth[0].price)
			w.watches = append(w.watches, watch{product: rank, user: rng.IntN(len(w.zones)), target: target})
		}
		slices.SortStableFunc(w.watches[p.firstWatch:], byTarget)
	}
}

func inventTarget(rng random, price int64) int64 {
	if rng.chance(targetChance) {
		return int64(float64(price) * rng.uniform(targetShare))
	}
	return anyDrop
}

// addUser gives a new user's id.
func (w *world) addUser() int {
	w.zones = append(w.zones, time.UTC)
	return len(w.zones) - 1
}

// addDeadLinks has one user watch many links that never worked, at the smallest shop.
func (w *world) addDeadLinks(rng random) {
	user := w.addUser()
	for range deadLinks {
		p := product{
			shop:       w.shops[0],
			truth:      []period{{offer: offer{price: 99_99, soldOut: true}}},
			pageEvents: &pageEvents{swaps: []swap{{span: span{0, never}, kind: deadLink}}},
		}
		w.addProduct(p, watch{user: user, target: inventTarget(rng, p.truth[0].price)})
	}
}

// addHouseholds adds users who each watch one or two products at a few shops that nobody else watches.
func (w *world) addHouseholds(rng random, count int) {
	for range count {
		user := w.addUser()
		for range shopsPerHousehold {
			s := inventShop(rng, rng.coin())
			if rng.chance(householdBreakageChance) {
				during := rng.spanFrom(rng.duration(day, horizon-day), shortestBreakage, longestBreakage)
				s.breakages = []breakage{{span: during, every: wholeShop, misread: scale(householdBreakageFactor)}}
			}
			for range 1 + rng.IntN(maxHouseholdProducts) {
				p := product{shop: s}
				p.invent(rng, rng)
				w.addProduct(p, watch{user: user, target: inventTarget(rng, p.truth[0].price)})
			}
			w.shops = append(w.shops, s)
		}
	}
}

// watchesWithin gives the range of a product's watches whose targets are from one price to another, both included.
func (w *world) watchesWithin(p *product, from, to int64) (first, end int) {
	watches := w.watches[p.firstWatch:p.endWatch]
	first = firstWhere(watches, func(watch watch) bool { return watch.target >= from })
	end = firstWhere(watches, func(watch watch) bool { return watch.target > to })
	return p.firstWatch + first, p.firstWatch + end
}

// tierOf gives the polling tier of a product at a price.
func (w *world) tierOf(id int, price int64) polling.Tier {
	p := &w.products[id]
	from, to := polling.Near(price)
	first, end := w.watchesWithin(p, from, to)
	return polling.Demand{Watchers: p.watchCount(), NearTargets: end - first, StoreItems: len(p.shop.products)}.Tier()
}

// watchEvent gives a watch as the rules take it.
func (w *world) watchEvent(id int) *schemas.Watch {
	watch := w.watches[id]
	event := &schemas.Watch{Id: uint64(id), UserId: uint64(watch.user)}
	if watch.target != anyDrop {
		event.Target = &schemas.Target{TenThousandths: watch.target * targetUnitsPerCent}
	}
	if index, isFare := w.routeOf(watch.product); isFare {
		first := w.routes[index].firstDay()
		event.Dates = []*schemas.DayRange{{First: first, Last: first + datesPerRoute - 1}}
	}
	return event
}
