package sim

import "time"

// glitch is a wrong price that a shop shows for a while.
type glitch struct {
	span
	price int64
}

func inventGlitches(d dice, p *product) []glitch {
	var glitches []glitch
	for _, during := range d.spans(0.05, time.Minute, 25*time.Minute) {
		factors := [...]float64{0.01, 0.01, 0.1, d.between(0.15, 0.55), d.between(0.15, 0.55), d.between(0.65, 0.9)}
		price := float64(p.truthAt(during.from).price) * factors[d.IntN(len(factors))]
		glitches = append(glitches, glitch{during, max(int64(price), 1)})
	}
	return glitches
}

// breakage is a parser that misreads a shop for a while.
type breakage struct {
	span
	// every is 1 for the whole shop, and 5 for a fifth of it.
	every   int
	misread func(*offer)
}

func (b *breakage) affects(product int) bool { return product%b.every == 0 }

func scale(factor float64) func(*offer) {
	return func(o *offer) {
		o.price, o.list = max(int64(float64(o.price)*factor+0.5), 1), int64(float64(o.list)*factor+0.5)
	}
}

// misreadings gives one of each kind.
func misreadings(d dice) []func(*offer) {
	constant, shipping := shelfPrice(d.scaleBetween(10_00, 200_00)), shelfPrice(d.between(3_00, 8_00))
	instalments := []int64{3, 4, 6, 12, 24}[d.IntN(5)]
	return []func(*offer){
		scale(0.01), scale(0.1), scale(10), scale(100),
		func(o *offer) { o.price = constant },
		func(o *offer) { o.price = max(o.price/instalments, 1) },
		func(o *offer) { o.price = shipping },
		convert,
		func(o *offer) { *o = offer{} },
	}
}

func convert(o *offer) {
	scale(0.85)(o)
	o.foreign = true
}

// planBreakages deals each kind out twice, whole and in part. No shop has two in a day, or one on the first.
func planBreakages(d dice, shops []*shop) {
	days := d.Perm(len(shops) * int(horizon/day-1))
	for _, every := range []int{1, 5} {
		for _, misread := range misreadings(d) {
			s, from := shops[days[0]%len(shops)], moment(1+days[0]/len(shops))*day+d.duration(0, 12*time.Hour)
			s.breakages = append(s.breakages, breakage{span{from, from + d.duration(time.Hour, 10*time.Hour)}, every, misread})
			days = days[1:]
		}
	}
}

// page is what a check reads. Only the scorer may look at why it is wrong.
type page struct {
	offer
	glitch   *glitch
	breakage *breakage
	// swap is what the link leads to instead of the product.
	swap *swap
	// isConverted is set if the shop shows the price in another currency, and isMoved if it has a new title and address.
	isConverted, isMoved bool
}

func (p page) isTrue() bool { return p.glitch == nil && p.breakage == nil && p.swap == nil }

func (w *world) pageAt(id int, at moment) page {
	p := &w.products[id]
	shown := page{offer: p.truthAt(at)}
	for i := range p.glitches {
		if g := &p.glitches[i]; g.has(at) && g.price != shown.price {
			shown.price, shown.glitch = g.price, g
		}
	}
	if p.upsets.alter(&shown, at); shown.swap != nil {
		return shown
	}
	for i := range p.shop.breakages {
		if b := &p.shop.breakages[i]; b.has(at) && b.affects(id) {
			before := shown.offer
			if b.misread(&shown.offer); shown.offer != before {
				shown.breakage = b
			}
		}
	}
	return shown
}

func isDuring(spans []span, at moment) bool {
	for _, s := range spans {
		if s.has(at) {
			return true
		}
	}
	return false
}
