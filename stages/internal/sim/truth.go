package sim

import (
	"slices"
	"time"
)

// How often each kind of real change happens to a product, and the factor by which it changes the price.
var (
	repricings      = frequency{perDay: 0.1}
	repricingFactor = interval{0.92, 1.08}

	flashSales      = frequency{perDay: 0.02, shortest: 15 * time.Minute, longest: 6 * time.Hour}
	flashSaleFactor = interval{0.3, 0.85}

	otherSellers      = frequency{perDay: 0.005, shortest: time.Hour, longest: 2 * day}
	otherSellerFactor = interval{0.5, 1.3}

	sellOuts = frequency{perDay: 0.01, shortest: time.Hour, longest: 2 * day}
	flapping = frequency{perDay: 0.002, shortest: 6 * time.Hour, longest: 2 * day}

	// saleShare is the part of a shop's products that a sale covers.
	saleShare = interval{0.6, 1}
	// discountFactor is for a product in a sale without a flat rate, and for one that is sold out at a tempting price.
	discountFactor = interval{0.4, 0.9}
	flatPercents   = []int{20, 30, 40, 50, 60, 70}
)

const (
	shortestSale = 6 * time.Hour
	longestSale  = 2 * day

	flashSellOutChance  = 0.3
	temptingPriceChance = 0.3
)

// sale is a real sale across a shop.
type sale struct {
	span
	// share is the part of the products that are in the sale.
	share float64
	// flatPercent is off all of them, with the old price shown.
	// If it is zero, each product has its own discount and shows no old price.
	flatPercent int
}

// inventSales gives a shop one sale in each half of the second week. One of the two has a flat rate.
func inventSales(rng random) []sale {
	var sales []sale
	for half, isFlat := range rng.Perm(2) {
		from := week + moment(half)*week/2 + rng.duration(0, day)
		s := sale{span: rng.spanFrom(from, shortestSale, longestSale), share: rng.uniform(saleShare)}
		if isFlat == 1 {
			s.flatPercent = flatPercents[rng.IntN(len(flatPercents))]
		}
		sales = append(sales, s)
	}
	return sales
}

// offerChange alters a product's real offer while it lasts.
type offerChange struct {
	span
	apply func(*offer)
}

// truthOf gives the periods that result from some changes to a regular offer. Changes that overlap apply in order.
func truthOf(regular offer, changes []offerChange) []period {
	times := []moment{0}
	for _, change := range changes {
		times = append(times, change.from, change.to)
	}
	slices.Sort(times)

	var truth []period
	for _, at := range times {
		now := regular
		for _, change := range changes {
			if change.has(at) {
				change.apply(&now)
			}
		}
		if at < horizon && (at == 0 || now != truth[len(truth)-1].offer) {
			truth = append(truth, period{at, now})
		}
	}
	return slices.Clone(truth)
}

// inventOfferChanges gives a product's changes, in the order in which they apply.
func inventOfferChanges(rng random, s *shop) []offerChange {
	var changes []offerChange
	for _, repricing := range rng.spans(repricings) {
		changes = append(changes, reprice(span{repricing.from, never}, rng.uniform(repricingFactor)))
	}
	for _, sale := range s.sales {
		switch {
		case !rng.chance(sale.share):
		case sale.flatPercent == 0:
			changes = append(changes, reprice(sale.span, rng.uniform(discountFactor)))
		default:
			changes = append(changes, markDown(sale.span, 1-float64(sale.flatPercent)/100))
		}
	}
	for _, during := range rng.spans(flashSales) {
		changes = append(changes, inventFlashSale(rng, during)...)
	}
	for _, during := range rng.spans(otherSellers) {
		factor := rng.uniform(otherSellerFactor)
		seller := uint8(1 + rng.IntN(len(sellers)-1))
		changes = append(changes, offerChange{during, func(o *offer) {
			*o = offer{price: shelfPrice(float64(o.price) * factor), seller: seller}
		}})
	}
	for _, during := range rng.spans(sellOuts) {
		changes = append(changes, sellOut(during))
		if rng.chance(temptingPriceChance) {
			changes = append(changes, reprice(during, rng.uniform(discountFactor)))
		}
	}
	return changes
}

func inventFlashSale(rng random, during span) []offerChange {
	factor := rng.uniform(flashSaleFactor)
	changes := []offerChange{reprice(during, factor)}
	if rng.coin() {
		changes[0] = markDown(during, factor)
	}
	if rng.chance(flashSellOutChance) {
		changes = append(changes, sellOut(span{rng.duration(during.from, during.to), during.to}))
	}
	return changes
}

// inventFlapping gives prices that go back and forth: slowly between the usual price and 6% more,
// or quickly between 50% and 55% of the usual price.
func inventFlapping(rng random) []offerChange {
	const (
		shortestStep       = 5 * time.Minute
		slowRise, slowStep = 1.06, 2 * time.Hour
		fastRise, fastStep = 1.1, 30 * time.Minute
		fastDiscount       = 0.5
	)
	var changes []offerChange
	for _, during := range rng.spans(flapping) {
		rise, longestStep := slowRise, slowStep
		if rng.coin() {
			rise, longestStep = fastRise, fastStep
			changes = append(changes, reprice(during, fastDiscount))
		}
		step := func() time.Duration { return rng.duration(shortestStep, longestStep) }
		for at := during.from + step(); at < during.to; at += step() {
			up := span{at, min(at+step(), during.to)}
			changes = append(changes, reprice(up, rise))
			at = up.to
		}
	}
	return changes
}

// reprice multiplies the price by a factor.
func reprice(during span, factor float64) offerChange {
	return offerChange{during, func(o *offer) { o.price = shelfPrice(float64(o.price) * factor) }}
}

// markDown is reprice with the old price shown as the list price.
func markDown(during span, factor float64) offerChange {
	return offerChange{during, func(o *offer) {
		o.list = max(o.list, o.price)
		o.price = shelfPrice(float64(o.price) * factor)
	}}
}

func sellOut(during span) offerChange {
	return offerChange{during, func(o *offer) { o.soldOut = true }}
}

// shelfPrice rounds a price as shops do: it ends in 99 from 50 dollars up, and in 9 below that.
func shelfPrice(cents float64) int64 {
	step := int64(10)
	if cents >= 50_00 {
		step = 100
	}
	return max(int64(cents/float64(step)+0.5), 1)*step - 1
}
