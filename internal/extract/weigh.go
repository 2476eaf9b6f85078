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
	// convincing is the score from which the text alone is taken to show the product's price.
	convincing = 55
)

// contender is one price, with all that speaks for it.
type contender struct {
	price price
	// quote is its most trusted mention in markup, and shown its best in the text. Either may be nil.
	quote *quote
	shown *shown
	// denied is a place near the title where the text shows it as something else than the price.
	denied *shown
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
	top := 0
	for _, s := range text {
		e := c.byPrice[s.price]
		if s.role == rolePrice {
			top = max(top, s.score)
		} else if e != nil && s.score > 10 && (e.shown == nil || e.shown.score < s.score-15) {
			e.denied = s
		}
	}
	for _, e := range c.ranked {
		e.addText(top >= convincing, top >= enough)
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
}

func trustIn(origin Origin) int {
	switch origin {
	case AppState, Analytics:
		return 28
	default:
		return 46
	}
}

// addText adds what the text says of a price, given how well it shows any.
func (e *contender) addText(convinced, offersAnother bool) {
	switch {
	case e.denied != nil && (e.denied.cues.has(cueStruck) || offersAnother):
		e.add(-35, "is shown as a "+e.denied.role.String()+" price")
	case e.shown != nil && e.shown.score > 0:
		e.score += e.shown.score
		e.reasons = append(e.reasons, e.shown.reasons...)
	case convinced:
		e.add(-15, "is not the price that the page shows")
	}
}

// decide gives the winner, or why there is none. Both are nil if the page has nothing like a price.
func decide(ranked []*contender, least int) (*contender, error) {
	if len(ranked) == 0 {
		return nil, nil //nolint:nilnil // Neither a price nor a doubt.
	}
	first := ranked[0]
	switch {
	case first.score < least && first.quote == nil:
		return nil, nil //nolint:nilnil // As above.
	case len(ranked) > 1 && first.score-ranked[1].score < clearLead:
		return nil, fmt.Errorf("the page gives several prices, such as %s and %s: link to one variant, or use a selector", first.price, ranked[1].price)
	case first.score >= enough:
		return first, nil
	case first.denied != nil:
		return nil, fmt.Errorf("%s gives %s, which the page shows as a %s price", first.quote.origin, first.price, first.denied.role)
	case first.quote.role == roleBound:
		return nil, fmt.Errorf("the page gives only a range of prices, from %s: link to one variant", first.price)
	}
	return nil, errors.New("only " + string(first.quote.origin) + " speaks for " + first.price.String() + ", which is too little")
}
