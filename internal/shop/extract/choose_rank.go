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
	// enoughOutOfPlace is for a price that only the text gives, and among options, in a carousel or in prose.
	enoughOutOfPlace = 54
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
	case first.quote == nil && (first.score < least || first.score < enoughOutOfPlace && first.shown.outOfPlace):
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
