package sim

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// world is everything that happens, fixed before any tracker looks at it.
type world struct {
	shops    []*shop
	products []product
	// watches are in order of product, then target.
	watches []watch
	zones   []*time.Location
	// The routes' fares are the last of the products, and their shop is the airline.
	routes  []route
	airline *shop
}

type shop struct {
	products []int
	// answers304 is set if it honours validators.
	answers304 bool
	sales      []sale
	// storms answer 429; outages do not answer.
	storms, outages []span
	breakages       []breakage
}

type product struct {
	shop *shop
	// truth begins at zero, and has an entry for each change.
	truth    []period
	glitches []glitch
	// upsets is nil for most products.
	upsets *upsets
	// The product's watches are world.watches[firstWatch:endWatch].
	firstWatch, endWatch int
}

// offer is in cents. A price of zero is a page that yields none.
type offer struct {
	price, list      int64
	seller           uint8
	soldOut, foreign bool
}

type period struct {
	from moment
	offer
}

// anyDrop is the target of a watch that has none.
const anyDrop = math.MaxInt64

// watch is on a product, or on the route whose first fare that is.
type watch struct {
	product, user int
	target        int64
}

// largeShares divide the products that the tiny shops leave.
var (
	largeShares = []float64{0.40, 0.25, 0.17, 0.12, 0.06}
	tinySizes   = []int{10, 25, 60, 150}
)

func newWorld(opts Options) *world {
	// The events of ordinary life have dice of their own, so that they leave the others as they fall.
	d, life := dice{rand.New(rand.NewPCG(opts.Seed, 0))}, dice{rand.New(rand.NewPCG(opts.Seed, 2))}
	w := &world{products: make([]product, opts.Products)}
	w.openShops(d)
	planBreakages(d, w.shops[:len(tinySizes)])
	planBreakages(d, w.shops[len(tinySizes):])
	for i := range w.products {
		w.products[i].invent(d, life)
	}
	w.addWatches(d, opts.Watches)
	w.addDeadLinks(life)
	w.addHouseholds(life, opts.Products/productsPerHousehold)
	w.addRoutes(life, opts.Products/productsPerRoute)
	return w
}

func (p *product) invent(d, life dice) {
	regular := offer{price: shelfPrice(d.scaleBetween(5_00, 2_000_00))}
	p.upsets = inventUpsets(life)
	p.truth = truthUnder(regular, slices.Concat(inventInfluences(d, p.shop), inventFlapping(life), p.upsets.influences()))
	p.glitches = inventGlitches(d, p)
}

func (w *world) openShops(d dice) {
	sizes, rest := slices.Clone(tinySizes), len(w.products)
	for _, size := range tinySizes {
		rest -= size
	}
	for _, share := range largeShares {
		sizes = append(sizes, int(math.Ceil(share*float64(rest))))
	}
	unplaced := d.Perm(len(w.products))
	for i, size := range sizes {
		size = min(size, len(unplaced))
		s := inventShop(d, i%2 == 0)
		s.products = unplaced[:size]
		for _, id := range s.products {
			w.products[id].shop = s
		}
		w.shops, unplaced = append(w.shops, s), unplaced[size:]
	}
}

func inventShop(d dice, answers304 bool) *shop {
	return &shop{
		answers304: answers304, sales: inventSales(d),
		storms:  d.spans(0.3, 5*time.Minute, time.Hour),
		outages: d.spans(0.1, 10*time.Minute, 3*time.Hour),
	}
}

// addWatches gives each product one watch, and shares out the rest by Zipf's law.
func (w *world) addWatches(d dice, count int) {
	const watchesPerUser = 2.5
	w.zones = make([]*time.Location, int(float64(count)/watchesPerUser))
	zones := []*time.Location{time.FixedZone("", -8*3600), time.FixedZone("", -5*3600), time.UTC, time.FixedZone("", 19_800)}
	for user := range w.zones {
		w.zones[user] = zones[d.IntN(len(zones))]
	}
	var total, sum float64
	for rank := range w.products {
		total += 1 / float64(rank+1)
	}
	for rank := range w.products {
		p := &w.products[rank]
		sum += 1 / float64(rank+1)
		p.firstWatch, p.endWatch = len(w.watches), rank+1+int(math.Round(sum/total*float64(count-len(w.products))))
		for len(w.watches) < p.endWatch {
			target := inventTarget(d, p.truth[0].price)
			w.watches = append(w.watches, watch{product: rank, user: d.IntN(len(w.zones)), target: target})
		}
		slices.SortStableFunc(w.watches[p.firstWatch:], byTarget)
	}
}

func inventTarget(d dice, price int64) int64 {
	if d.chance(0.7) {
		return int64(float64(price) * d.between(0.6, 0.97))
	}
	return anyDrop
}

func byTarget(a, b watch) int { return cmp.Compare(a.target, b.target) }

// addUser gives a new user's id.
func (w *world) addUser() int {
	w.zones = append(w.zones, time.UTC)
	return len(w.zones) - 1
}

// addProduct puts a product in its shop, with the watches given.
func (w *world) addProduct(p product, watches ...watch) {
	id := len(w.products)
	p.firstWatch, p.endWatch = len(w.watches), len(w.watches)+len(watches)
	for _, watch := range slices.SortedStableFunc(slices.Values(watches), byTarget) {
		watch.product = id
		w.watches = append(w.watches, watch)
	}
	w.products, p.shop.products = append(w.products, p), append(slices.Clip(p.shop.products), id)
}

// watchesWithin gives the range of a product's watches whose targets are from one price to another.
func (w *world) watchesWithin(p *product, from, to int64) (first, end int) {
	watches := w.watches[p.firstWatch:p.endWatch]
	first = firstWhere(watches, func(watch watch) bool { return watch.target >= from })
	end = firstWhere(watches, func(watch watch) bool { return watch.target > to })
	return p.firstWatch + first, p.firstWatch + end
}

func (p *product) periodAt(at moment) int {
	return firstWhere(p.truth, func(period period) bool { return period.from > at }) - 1
}

func (p *product) truthAt(at moment) offer { return p.truth[p.periodAt(at)].offer }

// firstWhere searches a slice in which the elements that pass come last.
func firstWhere[T any](sorted []T, passes func(T) bool) int {
	at, _ := slices.BinarySearchFunc(sorted, true, func(element T, _ bool) int {
		if passes(element) {
			return 1
		}
		return -1
	})
	return at
}
