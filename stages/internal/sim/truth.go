package sim

import (
	"slices"
	"time"
)

// sale is a real one, across a shop.
type sale struct {
	span
	// share is the part of the products that are in it.
	share float64
	// percent is off all of them, with the old price shown. If zero, each has its own discount and none shows it.
	percent int
}

// inventSales gives a shop one sale of each kind in the second week.
func inventSales(d dice) []sale {
	var sales []sale
	for half, isRound := range d.Perm(2) {
		from := week + moment(half)*week/2 + d.duration(0, day)
		s := sale{span: span{from, from + d.duration(6*time.Hour, 2*day)}, share: d.between(0.6, 1)}
		if isRound == 1 {
			s.percent = 10 * (2 + d.IntN(6))
		}
		sales = append(sales, s)
	}
	return sales
}

// influence changes an offer while it lasts.
type influence struct {
	span
	apply func(*offer)
}

func truthUnder(regular offer, influences []influence) []period {
	changes := []moment{0}
	for _, in := range influences {
		changes = append(changes, in.from, in.to)
	}
	slices.Sort(changes)

	var truth []period
	for _, at := range changes {
		now := regular
		for _, in := range influences {
			if in.has(at) {
				in.apply(&now)
			}
		}
		if at < horizon && (at == 0 || now != truth[len(truth)-1].offer) {
			truth = append(truth, period{at, now})
		}
	}
	return slices.Clone(truth)
}

// inventInfluences gives them in the order in which they apply.
func inventInfluences(d dice, s *shop) []influence {
	var influences []influence
	for _, repricing := range d.spans(0.1, 0, 0) {
		factor := d.between(0.92, 1.08)
		influences = append(influences, influence{span{repricing.from, never}, func(o *offer) { o.price = shelfPrice(float64(o.price) * factor) }})
	}
	for _, sale := range s.sales {
		switch {
		case !d.chance(sale.share):
		case sale.percent == 0:
			influences = append(influences, discount(sale.span, d.between(0.4, 0.9), false))
		default:
			influences = append(influences, discount(sale.span, 1-float64(sale.percent)/100, true))
		}
	}
	for _, flash := range d.spans(0.02, 15*time.Minute, 6*time.Hour) {
		influences = append(influences, discount(flash, d.between(0.3, 0.85), d.chance(0.5)))
		if d.chance(0.3) {
			influences = append(influences, sellOut(span{d.duration(flash.from, flash.to), flash.to}))
		}
	}
	for _, swap := range d.spans(0.005, time.Hour, 2*day) {
		factor, seller := d.between(0.5, 1.3), uint8(1+d.IntN(3))
		influences = append(influences, influence{swap, func(o *offer) {
			*o = offer{price: shelfPrice(float64(o.price) * factor), seller: seller}
		}})
	}
	for _, out := range d.spans(0.01, time.Hour, 2*day) {
		influences = append(influences, sellOut(out))
		if d.chance(0.3) { // A tempting price on something that cannot be bought.
			influences = append(influences, discount(out, d.between(0.4, 0.9), false))
		}
	}
	return influences
}

func discount(during span, factor float64, showsOld bool) influence {
	return influence{during, func(o *offer) {
		if showsOld {
			o.list = max(o.list, o.price)
		}
		o.price = shelfPrice(float64(o.price) * factor)
	}}
}

func sellOut(during span) influence { return influence{during, func(o *offer) { o.soldOut = true }} }

// shelfPrice ends in 99 from 50 dollars up, and in 9 below that.
func shelfPrice(cents float64) int64 {
	step := int64(10)
	if cents >= 50_00 {
		step = 100
	}
	return max(int64(cents/float64(step)+0.5), 1)*step - 1
}
