package extract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

const (
	// enough is the least score of a price, and clearLead the least by which it must beat the next.
	enough    = 36
	clearLead = 4
	// enoughWhenSoldOut is higher, as such a page may have no price of its own and still show others'.
	enoughWhenSoldOut = 46
	// convincing is the score from which the text alone is taken to show the product's price.
	convincing = 60
)

// contender is one price, with all that speaks for it.
type contender struct {
	price price
	// quote is its most trusted mention in markup, and shown its best in the text. Either may be nil.
	quote *quote
	shown *shown
	// denied is a place near the title where the text shows it as something else than the price.
	denied *shown
	// misnamed is a place near the title where the text shows its amount in another currency.
	misnamed *shown
	verdict
}

// contest ranks the prices that the markup and the text put forward.
type contest struct {
	ranked  []*contender
	byPrice map[price]*contender
}

func (c *contest) entry(p price) *contender {
	if c.byPrice[p] == nil {
		c.byPrice[p] = &contender{price: p}
		c.ranked = append(c.ranked, c.byPrice[p])
	}
	return c.byPrice[p]
}

func weigh(heard []testimony, text []*shown) []*contender {
	c := &contest{byPrice: map[price]*contender{}}
	for _, t := range heard {
		c.hear(t)
	}
	for _, s := range text {
		if s.role == rolePrice && (s.score > 0 || c.byPrice[s.price] != nil) {
			if e := c.entry(s.price); e.shown == nil || s.score > e.shown.score {
				e.shown = s
			}
		}
	}
	headline := &shown{}
	for _, s := range text {
		switch e := c.byPrice[s.price]; {
		case s.role == rolePrice && s.score > headline.score:
			headline = s
		case s.role != rolePrice && e != nil && s.score > 10 && (e.shown == nil || e.shown.score < s.score-15 && !e.shown.cues.has(cueOnce)):
			e.denied = s
		}
	}
	c.findMisnamed(text)
	for _, e := range c.ranked {
		e.addText(headline)
	}
	slices.SortStableFunc(c.ranked, func(a, b *contender) int { return cmp.Compare(b.score, a.score) })
	return c.ranked
}

// findMisnamed finds the markup to which a currency switcher has given the visitor's currency and the shop's own amount, or the reverse.
func (c *contest) findMisnamed(text []*shown) {
	byAmount := map[string]*shown{}
	for _, s := range text {
		if s.role == rolePrice && s.score >= enough && s.Mark != "" {
			byAmount[shortest(s.price.money().Decimal())] = s
		}
	}
	for _, e := range c.ranked {
		if e.shown == nil {
			e.misnamed = byAmount[shortest(e.price.money().Decimal())]
		}
	}
}

// hear credits the prices of one source. One that gives several prices vouches less for each.
func (c *contest) hear(t testimony) {
	quotes, single := t.prices, several(t.prices) == nil
	if len(quotes) == 0 {
		quotes, single = t.bounds, false
	}
	credited := map[price]bool{}
	for i, q := range quotes {
		if credited[q.price] {
			continue
		}
		credited[q.price] = true
		e, points := c.entry(q.price), trustIn(q.origin)
		if !single {
			points /= 2
		}
		if e.quote != nil {
			points /= 3 // The sources of one page are seldom independent.
		}
		e.quote = cmp.Or(e.quote, &quotes[i])
		e.add(points, "is in "+string(q.origin))
	}
	if usual, found := usualPrice(t.prices); found && !single {
		c.entry(usual).addOnce(10, "is the lowest price, and that of most variants")
	}
}

// usualPrice gives the price of most of a product's variants, if the others are dearer, as large sizes and sets are.
func usualPrice(quotes []quote) (usual price, found bool) {
	lowest := best(quotes, func(q quote) int { return -int(q.price.minor) })
	if len(lowest) < 3 || 2*len(lowest) <= len(quotes) || several(lowest) != nil {
		return price{}, false
	}
	return lowest[0].price, true
}

func (o Origin) isWeak() bool { return o == AppState || o == Analytics }

func trustIn(origin Origin) int {
	if origin.isWeak() {
		return 38
	}
	return 58
}

// addText adds what the text says of a price, given the one that it shows best.
func (e *contender) addText(headline *shown) {
	switch {
	case e.denied != nil && (e.denied.cues.has(cueStruck) || headline.score >= enough):
		e.countOnce()
		e.add(-40, "is shown as a "+e.denied.role.String()+" price")
	case e.misnamed != nil:
		e.countOnce()
		e.add(-40, "is shown in "+e.misnamed.price.currency)
	case e.shown != nil && e.shown.score > 0:
		e.score += e.shown.score
		e.reasons = append(e.reasons, e.shown.reasons...)
		if e.quote != nil && e.quote.origin.isWeak() && e.shown.score+20 < headline.score {
			e.add(-15, "is not the price that the page shows best")
		}
	case headline.score < enough || e.quote == nil:
	case headline.score >= enoughWhenSoldOut && headline.isPlain() && lacksTax(e.price, headline.price):
		e.countOnce()
		e.add(-25, "is the price shown, without its tax")
	case !e.quote.origin.isWeak() && e.price.currency == headline.price.currency && !mayBeStale(e.price.minor, headline.price.minor):
		e.add(20, "is too unlike the amount shown, which must be something else")
	case headline.score >= convincing, e.price.minor == 1000*headline.price.minor: // "24,000" may have three places.
		if headline.isPlain() {
			e.countOnce()
		}
		e.add(-15, "is not the price that the page shows")
	}
}

// countOnce takes back what further sources added to a price that the page contradicts. They have their fault from one place.
func (e *contender) countOnce() {
	e.add(min(trustIn(JSONLD)-e.score, 0), "counts once against the page")
}

// isPlain reports whether nothing suggests that an amount is for other terms, or for another variant.
func (s *shown) isPlain() bool {
	return !s.cues.has(cueNet|cueUnit|cueSpecial|cueFrom) && !s.region.has(cueChoice|cueShelf|cueHidden|cueOtherModel) && s.Mark != ""
}

// taxRates are the common rates of tax on goods, in thousandths.
var taxRates = []int64{50, 55, 70, 77, 81, 90, 100, 120, 150, 160, 170, 180, 190, 200, 210, 220, 230, 240, 250, 255, 270}

// lacksTax reports whether one price is another before a common rate of tax, to within rounding.
func lacksTax(net, gross price) bool {
	return net.currency == gross.currency && slices.ContainsFunc(taxRates, func(rate int64) bool {
		gap := net.minor*(1000+rate) - gross.minor*1000
		return -1200 < gap && gap < 1200
	})
}

// mayBeStale reports whether markup could differ so from the shown price by a sale, by tax or by being in hundredths.
func mayBeStale(marked, shown int64) bool {
	return marked <= 3*shown && shown <= 3*marked || marked == 100*shown || 100*marked == shown || marked == 1000*shown || 1000*marked == shown
}

func (e *contender) isLowestOfRange() bool {
	return e.shown != nil && e.shown.cues.has(cueFrom) && (e.quote == nil || e.quote.role == roleBound)
}

var errNoPrice = errors.New("the page has no price for this product")

// decide gives the winner, or why there is none.
func decide(ranked []*contender, least int) (*contender, error) {
	if len(ranked) == 0 {
		return nil, errNoPrice
	}
	first := ranked[0]
	switch {
	case first.score < least && first.quote == nil:
		return nil, errNoPrice
	case len(ranked) > 1 && first.score-ranked[1].score < clearLead:
		return nil, fmt.Errorf("the page gives several prices, such as %s and %s: link to one variant, or use a selector", first.price, ranked[1].price)
	case first.score >= enough:
		return first, nil
	case first.denied != nil:
		return nil, fmt.Errorf("%s gives %s, which the page shows as a %s price", first.quote.origin, first.price, first.denied.role)
	case first.quote.role == roleBound:
		return nil, fmt.Errorf("the page gives only a range of prices, from %s: link to one variant", first.price)
	}
	return nil, fmt.Errorf("only %s speaks for %s, which is too little", first.quote.origin, first.price)
}
