package sim

import (
	"math"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/flights/fare"
)

const (
	// productsPerRoute gives the full world 100 routes.
	productsPerRoute = 800
	// datesPerRoute is the range of dates that each of a route's watches covers.
	datesPerRoute = 7
	// A route's first departure is at least minLeadDays away, and fewer than maxLeadDays.
	minLeadDays = 20
	maxLeadDays = 120
)

var (
	routeCents      = interval{80_00, 900_00}
	watchesPerRoute = interval{2, 400}
	// dateFactor is one date's fare against the route's usual fare.
	dateFactor = interval{0.9, 1.3}

	fareRepricings      = frequency{perDay: 0.5, shortest: time.Hour, longest: 2 * day}
	fareRepricingFactor = interval{0.9, 1.2}

	fareSales      = frequency{perDay: 0.02, shortest: time.Hour, longest: day}
	fareSaleFactor = interval{0.5, 0.85}
)

// route is a week of departures.
type route struct {
	// The route's fares are world.products[firstFare:firstFare+datesPerRoute]. The first has the route's watches.
	firstFare int
	// leadDays is from the beginning of the world to the first departure.
	leadDays int
}

func (r route) firstDay() fare.Day { return fare.DayOf(timeOf(0)) + fare.Day(r.leadDays) }

func (w *world) addRoutes(rng random, count int) {
	w.airline = &shop{}
	for range count {
		r := route{firstFare: len(w.products), leadDays: minLeadDays + rng.IntN(maxLeadDays-minLeadDays)}
		usual := rng.logUniform(routeCents)
		fares := make([]product, datesPerRoute)
		cheapest := int64(math.MaxInt64)
		for i := range fares {
			fares[i] = inventFare(rng, w.airline, usual*rng.uniform(dateFactor))
			cheapest = min(cheapest, fares[i].truth[0].price)
		}
		watches := make([]watch, int(rng.logUniform(watchesPerRoute)))
		for i := range watches {
			watches[i] = watch{user: w.addUser(), target: inventTarget(rng, cheapest)}
		}
		w.addProduct(fares[0], watches...)
		for _, p := range fares[1:] {
			w.addProduct(p)
		}
		w.routes = append(w.routes, r)
	}
}

// inventFare gives a fare. It is repriced far more often than a product, and has the same glitches.
func inventFare(rng random, airline *shop, usual float64) product {
	var changes []offerChange
	for _, during := range rng.spans(fareRepricings) {
		changes = append(changes, reprice(during, rng.uniform(fareRepricingFactor)))
	}
	for _, during := range rng.spans(fareSales) {
		changes = append(changes, reprice(during, rng.uniform(fareSaleFactor)))
	}
	p := product{shop: airline, truth: truthOf(offer{price: shelfPrice(usual)}, changes)}
	p.glitches = inventGlitches(rng, &p)
	return p
}

// routeOf gives the index of a product's route, if the product is a fare.
func (w *world) routeOf(id int) (index int, isFare bool) {
	if w.products[id].shop != w.airline {
		return 0, false
	}
	return (id - w.routes[0].firstFare) / datesPerRoute, true
}

// cheapestOf gives a product whose price is always that of a route's cheapest date.
func (w *world) cheapestOf(r route) *product {
	fares := w.products[r.firstFare : r.firstFare+datesPerRoute]
	var times []moment
	for _, p := range fares {
		for _, period := range p.truth {
			times = append(times, period.from)
		}
	}
	slices.Sort(times)
	cheapest := &product{}
	for _, at := range slices.Compact(times) {
		price := int64(math.MaxInt64)
		for i := range fares {
			price = min(price, fares[i].truthAt(at).price)
		}
		cheapest.truth = append(cheapest.truth, period{at, offer{price: price}})
	}
	return cheapest
}
