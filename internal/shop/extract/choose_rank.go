package extract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// candidate is one distinct price, with the points that all its mentions have earned.
type candidate struct {
	price price
	// inMarkup is its most trusted mention in markup, and inText its best in the text. One of them may be nil.
	inMarkup *markupPrice
	inText   *textPrice
	// inOtherRole is a well-placed mention in the text as something other than the price, or nil.
	inOtherRole *textPrice
	// inOtherCurrency is a well-placed mention in the text of the same number in another currency, or nil.
	inOtherCurrency *textPrice
	scorecard
}

// ranking collects the candidates that the markup and the text put forward.
type ranking struct {
	candidates []*candidate
	byPrice    map[price]*candidate
}

// candidateFor returns the candidate with a price, and adds it if there is none.
func (r *ranking) candidateFor(p price) *candidate {
	if r.byPrice[p] == nil {
		r.byPrice[p] = &candidate{price: p}
		r.candidates = append(r.candidates, r.byPrice[p])
	}
	return r.byPrice[p]
}

// rankCandidates scores each price that the markup or the text gives, and returns the best first.
func rankCandidates(markup []sourceEvidence, text []*textPrice) []*candidate {
	r := &ranking{byPrice: map[price]*candidate{}}
	for _, e := range markup {
		r.addEvidence(e)
	}
	headline := r.addText(text)
	r.findOtherRole(text)
	r.findOtherCurrency(text)
	for _, c := range r.candidates {
		c.scoreText(headline)
	}
	slices.SortStableFunc(r.candidates, func(a, b *candidate) int { return cmp.Compare(b.score, a.score) })
	return r.candidates
}

// addText gives each candidate its best mention in the text. It returns the headline: the price that the text shows
// best, which has a score of zero if there is none.
func (r *ranking) addText(text []*textPrice) (headline *textPrice) {
	headline = &textPrice{}
	for _, s := range text {
		if s.role != rolePrice || s.score <= 0 && r.byPrice[s.price] == nil {
			continue
		}
		c := r.candidateFor(s.price)
		if c.inText == nil || s.score > c.inText.score {
			c.inText = s
		}
		if s.score > headline.score {
			headline = s
		}
	}
	return headline
}

// addEvidence credits each distinct price of one source.
func (r *ranking) addEvidence(e sourceEvidence) {
	prices := e.prices
	isSingle := severalPrices(prices) == nil
	if len(prices) == 0 {
		prices, isSingle = e.bounds, false
	}
	credited := map[price]bool{}
	for i, m := range prices {
		if credited[m.price] {
			continue
		}
		credited[m.price] = true
		c := r.candidateFor(m.price)
		points := sourcePoints(m.origin)
		if !isSingle {
			points /= divisorSeveralPrices
		}
		if c.inMarkup != nil {
			points /= divisorFurtherSource
		}
		c.inMarkup = cmp.Or(c.inMarkup, &prices[i])
		c.add(points, "is in "+string(m.origin))
	}
	if usual, found := usualPrice(e.prices); found && !isSingle {
		r.candidateFor(usual).addOnce(pointsUsualPrice, "is the lowest price, and that of most variants")
	}
}

// usualPrice returns the price of most of a product's variants, if the others are dearer, as large sizes and sets are.
func usualPrice(prices []markupPrice) (usual price, found bool) {
	lowest := best(prices, func(m markupPrice) int { return -int(m.price.minor) })
	isMajority := 2*len(lowest) > len(prices)
	if len(lowest) < minVariantsAtUsual || !isMajority || severalPrices(lowest) != nil {
		return price{}, false
	}
	return lowest[0].price, true
}

func sourcePoints(origin Origin) int {
	if origin.isWeak() {
		return pointsWeakSource
	}
	return pointsSource
}

func (c *candidate) isLowestOfRange() bool {
	return c.inText != nil && c.inText.cues.has(cueFrom) && (c.inMarkup == nil || c.inMarkup.role == roleBound)
}

var errNoPrice = errors.New("the page has no price for this product")

// decide returns the first candidate if it has enough points and a clear lead, or says why it does not win.
// MinTextScore is what it needs if only the text gives it.
func decide(ranked []*candidate, minTextScore int) (*candidate, error) {
	if len(ranked) == 0 {
		return nil, errNoPrice
	}
	first := ranked[0]
	isTextOnly := first.inMarkup == nil
	switch {
	case isTextOnly && first.score < minTextScore,
		isTextOnly && first.score < minScoreOutOfPlace && first.inText.outOfPlace:
		return nil, errNoPrice
	case len(ranked) > 1 && first.score-ranked[1].score < minLead:
		return nil, fmt.Errorf(
			"the page gives several prices, such as %s and %s: link to one variant, or use a selector",
			first.price, ranked[1].price)
	case first.score >= minScore:
		return first, nil
	case first.inOtherRole != nil:
		return nil, fmt.Errorf("%s gives %s, which the page shows as a %s price",
			first.inMarkup.origin, first.price, first.inOtherRole.role)
	case first.inMarkup.role == roleBound:
		return nil, fmt.Errorf("the page gives only a range of prices, from %s: link to one variant", first.price)
	}
	return nil, fmt.Errorf("only %s speaks for %s, which is too little", first.inMarkup.origin, first.price)
}
