package sim

import (
	"math"
	"slices"
	"sort"
	"time"
)

var (
	tinyShopSizes = []int{10, 25, 60, 150}
	// largeShopShares divide the products that the tiny shops leave.
	largeShopShares = []float64{0.40, 0.25, 0.17, 0.12, 0.06}

	productCents = interval{5_00, 2_000_00}

	shopThrottles = frequency{perDay: 0.3, shortest: 5 * time.Minute, longest: time.Hour}
	shopOutages   = frequency{perDay: 0.1, shortest: 10 * time.Minute, longest: 3 * time.Hour}
)

// world is everything that happens. It is fixed before any tracker looks at it.
type world struct {
	shops    []*shop
	products []product
	// watches are in order of product, then target.
	watches []watch
	// zones holds each user's time zone.
	zones []*time.Location
	// The routes' fares are the last of the products, and their shop is the airline.
	routes  []route
	airline *shop
}

type shop struct {
	products []int
	// answers304 is set if the shop honours conditional requests.
	answers304 bool
	sales      []sale
	// The shop answers 429 during its throttles, and does not answer during its outages.
	throttles, outages []span
	breakages          []breakage
}

type product struct {
	shop *shop
	// truth is the real offer over time. It begins at zero, and has a period for each change.
	truth    []period
	glitches []glitch
	// pageEvents is nil for most products.
	pageEvents *pageEvents
	// The product's watches are world.watches[firstWatch:endWatch].
	firstWatch, endWatch int
}

// offer has its prices in cents. A price of zero is a page that yields none.
type offer struct {
	price, list int64
	// seller is an index into sellers.
	seller uint8
	// foreign is set if the prices are in foreignCurrency.
	soldOut, foreign bool
}

// period is an offer from a time until the next period.
type period struct {
	from moment
	offer
}

func newWorld(opts Options) *world {
	rng := newRandom(opts.Seed, worldStream)
	extras := newRandom(opts.Seed, extrasStream)
	w := &world{products: make([]product, opts.Products)}
	w.addShops(rng)
	planBreakages(rng, w.shops[:len(tinyShopSizes)])
	planBreakages(rng, w.shops[len(tinyShopSizes):])
	for i := range w.products {
		w.products[i].invent(rng, extras)
	}
	w.addWatches(rng, opts.Watches)
	w.addDeadLinks(extras)
	w.addHouseholds(extras, opts.Products/productsPerHousehold)
	w.addRoutes(extras, opts.Products/productsPerRoute)
	return w
}

// invent gives a product, which must have its shop, its prices and faults.
func (p *product) invent(rng, extras random) {
	regular := offer{price: shelfPrice(rng.logUniform(productCents))}
	p.pageEvents = inventPageEvents(extras)
	changes := inventOfferChanges(rng, p.shop)
	flaps := inventFlapping(extras)
	p.truth = truthOf(regular, slices.Concat(changes, flaps, p.pageEvents.offerChanges()))
	p.glitches = inventGlitches(rng, p)
}

// addShops shares the products out among the tiny and the large shops.
func (w *world) addShops(rng random) {
	sizes := slices.Clone(tinyShopSizes)
	rest := len(w.products)
	for _, size := range tinyShopSizes {
		rest -= size
	}
	for _, share := range largeShopShares {
		sizes = append(sizes, int(math.Ceil(share*float64(rest))))
	}
	unplaced := rng.Perm(len(w.products))
	for i, size := range sizes {
		size = min(size, len(unplaced))
		s := inventShop(rng, i%2 == 0)
		s.products, unplaced = unplaced[:size], unplaced[size:]
		for _, id := range s.products {
			w.products[id].shop = s
		}
		w.shops = append(w.shops, s)
	}
}

func inventShop(rng random, answers304 bool) *shop {
	return &shop{
		answers304: answers304,
		sales:      inventSales(rng),
		throttles:  rng.spans(shopThrottles),
		outages:    rng.spans(shopOutages),
	}
}

// addProduct puts a product into its shop, with some watches.
func (w *world) addProduct(p product, watches ...watch) {
	id := len(w.products)
	p.firstWatch = len(w.watches)
	for _, watch := range slices.SortedStableFunc(slices.Values(watches), byTarget) {
		watch.product = id
		w.watches = append(w.watches, watch)
	}
	p.endWatch = len(w.watches)
	w.products = append(w.products, p)
	p.shop.products = append(slices.Clip(p.shop.products), id)
}

func (p *product) watchCount() int { return p.endWatch - p.firstWatch }

// periodAt gives an index into the product's truth.
func (p *product) periodAt(at moment) int {
	return firstWhere(p.truth, func(period period) bool { return period.from > at }) - 1
}

func (p *product) truthAt(at moment) offer { return p.truth[p.periodAt(at)].offer }

// firstWhere gives the index of the first element that passes, or the length if none does.
// The elements that pass must come last.
func firstWhere[T any](sorted []T, passes func(T) bool) int {
	return sort.Search(len(sorted), func(i int) bool { return passes(sorted[i]) })
}
