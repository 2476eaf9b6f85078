package sim

import (
	"slices"
	"time"
)

const (
	// productsPerHousehold gives the full world 80 households.
	productsPerHousehold = 1_000
	shopsPerHousehold    = 4
	deadLinks            = 150
)

// swap is a stretch in which a link leads to something else than its product.
type swap struct {
	span
	kind swapKind
	// price is that of the thing shown.
	price int64
}

type swapKind int

const (
	deadLink swapKind = iota
	// successorInPlace is the next model at the same address; the others are redirects.
	successorInPlace
	otherProduct
	category
	homePage
	swapKinds
)

// upsets are what happens to a product's page, rather than to its price.
type upsets struct {
	swaps []swap
	// conversions are spells in which the shop shows another currency.
	conversions []span
	// moves begin when the product gets a new title and address.
	moves []span
}

// inventUpsets gives none on the first day: a tracker can only take the first page that it reads for the product.
func inventUpsets(d dice) *upsets {
	spans := func(shortest, longest time.Duration) []span {
		return slices.DeleteFunc(d.spans(0.001, shortest, longest), func(s span) bool { return s.from < day })
	}
	u := upsets{conversions: spans(6*time.Hour, 2*day), moves: spans(horizon, horizon)}
	for _, during := range spans(6*time.Hour, horizon) {
		u.swaps = append(u.swaps, swap{during, swapKind(d.IntN(int(swapKinds))), shelfPrice(d.scaleBetween(5_00, 500_00))})
	}
	if len(u.swaps)+len(u.conversions)+len(u.moves) == 0 {
		return nil
	}
	return &u
}

// influences make a product impossible to buy while its link leads elsewhere. The receiver may be nil.
func (u *upsets) influences() (influences []influence) {
	if u != nil {
		for _, s := range u.swaps {
			influences = append(influences, sellOut(s.span))
		}
	}
	return influences
}

// alter changes what a page shows. The receiver may be nil.
func (u *upsets) alter(shown *page, at moment) {
	if u == nil {
		return
	}
	for i := range u.swaps {
		if s := &u.swaps[i]; s.has(at) {
			if *shown = (page{swap: s}); s.kind != deadLink {
				shown.price = s.price
			}
			return
		}
	}
	shown.isMoved = isDuring(u.moves, at)
	if shown.isConverted = isDuring(u.conversions, at); shown.isConverted {
		convert(&shown.offer)
	}
}

// troubles gives the stretches in which the page does not show the product in its own currency. The receiver may be nil.
func (u *upsets) troubles() (troubles []span) {
	if u != nil {
		for _, s := range u.swaps {
			troubles = append(troubles, s.span)
		}
		troubles = append(troubles, u.conversions...)
	}
	return troubles
}

// inventFlapping gives prices that go back and forth: between the usual one and 6% more, or between half and 55% of it.
func inventFlapping(d dice) []influence {
	var influences []influence
	for _, during := range d.spans(0.002, 6*time.Hour, 2*day) {
		factor, longest := 1.06, 2*time.Hour
		if d.chance(0.5) {
			factor, longest = 1.1, 30*time.Minute
			influences = append(influences, discount(during, 0.5, false))
		}
		for at := during.from + d.duration(5*time.Minute, longest); at < during.to; at += d.duration(5*time.Minute, longest) {
			up := span{at, min(at+d.duration(5*time.Minute, longest), during.to)}
			influences, at = append(influences, discount(up, factor, false)), up.to
		}
	}
	return influences
}

// addDeadLinks has one user watch many links that never worked, at the smallest shop.
func (w *world) addDeadLinks(d dice) {
	user := w.addUser()
	for range deadLinks {
		p := product{
			shop: w.shops[0], truth: []period{{offer: offer{price: 99_99, soldOut: true}}},
			upsets: &upsets{swaps: []swap{{span: span{0, never}, kind: deadLink}}},
		}
		w.addProduct(p, watch{user: user, target: inventTarget(d, p.truth[0].price)})
	}
}

// addHouseholds adds users who each watch one or two products at a few shops that nobody else does.
// One such shop in five is misread as a tenth of its prices for some hours.
func (w *world) addHouseholds(d dice, count int) {
	for range count {
		user := w.addUser()
		for range shopsPerHousehold {
			s := inventShop(d, d.chance(0.5))
			if d.chance(0.2) {
				from := d.duration(day, horizon-day)
				s.breakages = []breakage{{span{from, from + d.duration(time.Hour, 10*time.Hour)}, 1, scale(0.1)}}
			}
			for range 1 + d.IntN(2) {
				p := product{shop: s}
				p.invent(d, d)
				w.addProduct(p, watch{user: user, target: inventTarget(d, p.truth[0].price)})
			}
			w.shops = append(w.shops, s)
		}
	}
}
