package sim

import (
	"math"
	"slices"
	"time"
)

const (
	// productsPerRoute gives the full world 100 routes.
	productsPerRoute = 800
	// datesPerRoute is the range that each of a route's watches covers.
	datesPerRoute = 7
)

// route is a week of departures.
type route struct {
	// Its fares are world.products[firstFare:firstFare+datesPerRoute]. The first has the route's watches.
	firstFare int
	// leadDays is from the beginning of the world to the first departure.
	leadDays int
}

func (w *world) addRoutes(d dice, count int) {
	w.airline = &shop{}
	for range count {
		r := route{firstFare: len(w.products), leadDays: 20 + d.IntN(100)}
		usual := d.scaleBetween(80_00, 900_00)
		fares, cheapest := make([]product, datesPerRoute), int64(math.MaxInt64)
		for i := range fares {
			fares[i] = inventFare(d, w.airline, usual*d.between(0.9, 1.3))
			cheapest = min(cheapest, fares[i].truth[0].price)
		}
		watches := make([]watch, int(d.scaleBetween(2, 400)))
		for i := range watches {
			watches[i] = watch{user: w.addUser(), target: inventTarget(d, cheapest)}
		}
		w.addProduct(fares[0], watches...)
		for _, fare := range fares[1:] {
			w.addProduct(fare)
		}
		w.routes = append(w.routes, r)
	}
}

// inventFare gives a fare that is repriced far more often than a product, and has a product's glitches.
func inventFare(d dice, airline *shop, usual float64) product {
	var influences []influence
	for _, during := range d.spans(0.5, time.Hour, 2*day) {
		influences = append(influences, discount(during, d.between(0.9, 1.2), false))
	}
	for _, during := range d.spans(0.02, time.Hour, day) {
		influences = append(influences, discount(during, d.between(0.5, 0.85), false))
	}
	fare := product{shop: airline, truth: truthUnder(offer{price: shelfPrice(usual)}, influences)}
	fare.glitches = inventGlitches(d, &fare)
	return fare
}

// routeOf gives the index of a product's route, if it is a fare.
func (w *world) routeOf(id int) (index int, isFare bool) {
	if w.products[id].shop != w.airline {
		return 0, false
	}
	return (id - w.routes[0].firstFare) / datesPerRoute, true
}

// cheapestOf gives a product whose price is always that of a route's cheapest date.
func (w *world) cheapestOf(r route) *product {
	fares := w.products[r.firstFare : r.firstFare+datesPerRoute]
	var changes []moment
	for _, fare := range fares {
		for _, period := range fare.truth {
			changes = append(changes, period.from)
		}
	}
	slices.Sort(changes)
	cheapest := &product{}
	for _, at := range slices.Compact(changes) {
		price := int64(math.MaxInt64)
		for i := range fares {
			price = min(price, fares[i].truthAt(at).price)
		}
		cheapest.truth = append(cheapest.truth, period{at, offer{price: price}})
	}
	return cheapest
}
