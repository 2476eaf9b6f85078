package sim

import (
	"slices"
	"time"
)

var (
	conversions = frequency{perDay: 0.001, shortest: 6 * time.Hour, longest: 2 * day}
	moves       = frequency{perDay: 0.001, shortest: horizon, longest: horizon}
	swaps       = frequency{perDay: 0.001, shortest: 6 * time.Hour, longest: horizon}

	// swapCents is the price of what a swapped link leads to.
	swapCents = interval{5_00, 500_00}
)

// pageEvents are what happens to a product's page, rather than to its price. Its methods accept a nil receiver.
type pageEvents struct {
	swaps []swap
	// conversions are the times at which the shop shows another currency.
	conversions []span
	// moves begin when the product gets a new title and address.
	moves []span
}

// swap is a time at which a link leads to something other than its product.
type swap struct {
	span
	kind swapKind
	// price is that of the thing shown.
	price int64
}

type swapKind int

const (
	deadLink swapKind = iota
	// successorInPlace is the next model at the same address. The kinds after it are redirects.
	successorInPlace
	otherProduct
	category
	homePage
	swapKinds
)

// inventPageEvents gives nil if nothing happens to a page.
func inventPageEvents(rng random) *pageEvents {
	// Nothing happens on the first day, since a tracker must take the first page that it reads for the product.
	afterFirstDay := func(f frequency) []span {
		return slices.DeleteFunc(rng.spans(f), func(s span) bool { return s.from < day })
	}
	e := pageEvents{conversions: afterFirstDay(conversions), moves: afterFirstDay(moves)}
	for _, during := range afterFirstDay(swaps) {
		e.swaps = append(e.swaps, swap{
			span:  during,
			kind:  swapKind(rng.IntN(int(swapKinds))),
			price: shelfPrice(rng.logUniform(swapCents)),
		})
	}
	if len(e.swaps)+len(e.conversions)+len(e.moves) == 0 {
		return nil
	}
	return &e
}

// offerChanges make a product impossible to buy while its link leads elsewhere.
func (e *pageEvents) offerChanges() (changes []offerChange) {
	if e == nil {
		return nil
	}
	for _, s := range e.swaps {
		changes = append(changes, sellOut(s.span))
	}
	return changes
}

// alter changes what a page shows at a time.
func (e *pageEvents) alter(shown *page, at moment) {
	if e == nil {
		return
	}
	for i := range e.swaps {
		if s := &e.swaps[i]; s.has(at) {
			*shown = page{swap: s}
			if s.kind != deadLink {
				shown.price = s.price
			}
			return
		}
	}
	shown.isMoved = isDuring(e.moves, at)
	shown.isConverted = isDuring(e.conversions, at)
	if shown.isConverted {
		convert(&shown.offer)
	}
}

// unreadable gives the times at which the page does not show the product in its own currency.
func (e *pageEvents) unreadable() (spans []span) {
	if e == nil {
		return nil
	}
	for _, s := range e.swaps {
		spans = append(spans, s.span)
	}
	return append(spans, e.conversions...)
}
