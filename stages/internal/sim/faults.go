package sim

import "time"

var (
	glitches = frequency{perDay: 0.05, shortest: time.Minute, longest: 25 * time.Minute}
	// A glitch shows the true price times one of these factors, unless it misplaces the decimal point.
	largeGlitchFactor = interval{0.15, 0.55}
	smallGlitchFactor = interval{0.65, 0.9}

	// What a broken parser may read in place of the price.
	constantCents    = interval{10_00, 200_00}
	shippingCents    = interval{3_00, 8_00}
	instalmentCounts = []int64{3, 4, 6, 12, 24}
)

const (
	shortestBreakage = time.Hour
	longestBreakage  = 10 * time.Hour
	// latestBreakageStart keeps a breakage within its day.
	latestBreakageStart = 12 * time.Hour

	// The values of breakage.every.
	wholeShop   = 1
	fifthOfShop = 5

	// exchangeRate converts currency to foreignCurrency.
	exchangeRate = 0.85
)

// glitch is a wrong price that a shop shows for a while.
type glitch struct {
	span
	price int64
}

func inventGlitches(rng random, p *product) []glitch {
	var invented []glitch
	for _, during := range rng.spans(glitches) {
		factors := [...]float64{
			0.01, 0.01, 0.1, // A misplaced decimal point.
			rng.uniform(largeGlitchFactor), rng.uniform(largeGlitchFactor),
			rng.uniform(smallGlitchFactor),
		}
		price := float64(p.truthAt(during.from).price) * factors[rng.IntN(len(factors))]
		invented = append(invented, glitch{during, max(int64(price), 1)})
	}
	return invented
}

// breakage is a parser that misreads a shop for a while.
type breakage struct {
	span
	// every says that one in so many of the shop's products is misread.
	every   int
	misread func(*offer)
}

func (b *breakage) affects(product int) bool { return product%b.every == 0 }

// planBreakages gives some shops each kind of misreading twice: once for a whole shop, and once for a part.
// No shop has two breakages in a day, or one on the first day.
func planBreakages(rng random, shops []*shop) {
	// A slot is a shop and a day.
	slots := rng.Perm(len(shops) * int(horizon/day-1))
	for _, every := range []int{wholeShop, fifthOfShop} {
		for _, misread := range misreadings(rng) {
			slot := slots[0]
			slots = slots[1:]
			s := shops[slot%len(shops)]
			from := moment(1+slot/len(shops))*day + rng.duration(0, latestBreakageStart)
			during := rng.spanFrom(from, shortestBreakage, longestBreakage)
			s.breakages = append(s.breakages, breakage{span: during, every: every, misread: misread})
		}
	}
}

// misreadings gives one of each way in which a parser can go wrong.
func misreadings(rng random) []func(*offer) {
	constant := shelfPrice(rng.logUniform(constantCents))
	shipping := shelfPrice(rng.uniform(shippingCents))
	instalments := instalmentCounts[rng.IntN(len(instalmentCounts))]
	return []func(*offer){
		scale(0.01), scale(0.1), scale(10), scale(100),
		func(o *offer) { o.price = constant },
		func(o *offer) { o.price = max(o.price/instalments, 1) },
		func(o *offer) { o.price = shipping },
		convert,
		func(o *offer) { *o = offer{} },
	}
}

func scale(factor float64) func(*offer) {
	return func(o *offer) {
		o.price = max(int64(float64(o.price)*factor+0.5), 1)
		o.list = int64(float64(o.list)*factor + 0.5)
	}
}

// convert puts an offer into the foreign currency.
func convert(o *offer) {
	scale(exchangeRate)(o)
	o.foreign = true
}
