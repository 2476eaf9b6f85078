package extract

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pricetide/pricetide/schemas"
)

// choose decides what a page says of its product, by weighing its markup against its text. Found has the products of
// each source.
func choose(doc *document, found [][]*product, explain bool) Result {
	subject := subjectOf(doc)
	own := subject.ownProducts(found)
	parser := newPriceParser(doc)
	parser.learnFromMarkup(doc, own)
	page := viewOf(layOut(doc.root), namesOf(doc, own), parser.place.Resolve(""))
	parser.learnFromText(page.figures)

	c := choice{subject: subject, own: own, parser: parser, page: page}
	for _, products := range own {
		c.markup = append(c.markup, gatherEvidence(products, subject, parser))
	}
	c.text = page.textPrices(parser, c.othersPrices(found))
	c.rank()

	unpricedStock := page.buyArea(nowhere).unpricedStock(c.markup)
	winner, err := c.pickWinner(unpricedStock)
	var result Result
	if err != nil {
		result = c.unpricedResult(err, unpricedStock)
	} else {
		result = c.pricedResult(winner)
	}
	c.describeProduct(&result, winner)
	if explain {
		result.Candidates = c.explain(winner)
	}
	return result
}

// choice holds what is known of a page while its price is chosen.
type choice struct {
	subject subject
	// own has the products of each source that are the page's own.
	own    [][]*product
	parser *priceParser
	page   *view

	// markup has what each source says of the page's product, and text the amounts that the page shows.
	markup []sourceEvidence
	text   []*textPrice

	// rank sets the rest.

	// relevant is the part of markup that knows the variant that the link names or, if none does, all of it.
	relevant []sourceEvidence
	// ranked are the candidates, the best first.
	ranked []*candidate
	// ambiguity is why a source could not give a price that it seems to have.
	ambiguity error
}

// namesOf returns what the page calls its product in its title and its markup, prepared by words.
func namesOf(doc *document, own [][]*product) (names []string) {
	given := []string{doc.title, doc.metaValue("og:title")}
	for _, products := range own {
		if len(products) > 0 {
			given = append(given, products[0].title)
		}
	}
	for _, name := range given {
		name = words(name)
		if name != " " && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// othersPrices returns the prices that the markup gives only to other products than the page's.
func (c *choice) othersPrices(found [][]*product) map[price]bool {
	others := map[price]bool{}
	for _, p := range slices.Concat(found...) {
		if !p.isPage && p.title != "" && c.subject.fit(p) < 0 {
			for _, m := range gatherEvidence([]*product{p}, c.subject, c.parser).prices {
				others[m.price] = true
			}
		}
	}
	for _, e := range c.markup {
		for _, m := range e.prices {
			delete(others, m.price)
		}
	}
	return others
}

// rank scores the candidates. If a source prices the variant that the link names, the other sources are ignored:
// they describe the default variant, as the text often does until a script changes it.
func (c *choice) rank() {
	matching := slices.DeleteFunc(slices.Clone(c.markup), func(e sourceEvidence) bool { return !e.matchesLink })
	c.relevant = matching
	if len(matching) == 0 {
		c.relevant = c.markup
	}
	for _, e := range c.relevant {
		c.ambiguity = cmp.Or(c.ambiguity, e.ambiguity)
	}

	if slices.ContainsFunc(matching, sourceEvidence.hasPrice) {
		isUnrelated := func(s *textPrice) bool { return !isAboutVariant(s, matching, c.text) }
		c.ranked = rankCandidates(matching, slices.DeleteFunc(slices.Clone(c.text), isUnrelated))
		return
	}
	for _, e := range c.relevant {
		several := severalPrices(e.prices)
		cannotPickVariant := c.subject.namesVariant() && several != nil && !e.prices[0].origin.isWeak()
		if cannotPickVariant || e.matchesLink && e.ambiguity != nil {
			c.ambiguity = cmp.Or(several, e.ambiguity)
			return
		}
	}
	c.ranked = rankCandidates(c.markup, c.text)
}

// isAboutVariant reports whether an amount in the text is the price that the matching sources give the linked
// variant, or a reduction of that price.
func isAboutVariant(s *textPrice, matching []sourceEvidence, text []*textPrice) bool {
	isVariantPrice := func(p price) bool {
		return slices.ContainsFunc(matching, func(e sourceEvidence) bool {
			return e.hasPrice() && e.prices[0].price == p
		})
	}
	wasVariantPrice := func(old *textPrice) bool { return old.role == roleList && isVariantPrice(old.price) }
	return isVariantPrice(s.price) ||
		slices.Contains(s.reasons, reasonReduced) && slices.ContainsFunc(pricesBeside(s, text), wasVariantPrice)
}

// pricesBeside returns the amounts that are near enough to s to be its list or member price, and s itself.
func pricesBeside(s *textPrice, text []*textPrice) []*textPrice {
	byPosition := func(s *textPrice, position int) int { return cmp.Compare(s.first, position) }
	start, _ := slices.BinarySearchFunc(text, s.first-listPriceReach, byPosition)
	end, _ := slices.BinarySearchFunc(text, s.last+listPriceReach, byPosition)
	return text[start:end]
}

// pickWinner returns the candidate that is the product's price, or why none is.
func (c *choice) pickWinner(unpricedStock schemas.Stock) (*candidate, error) {
	minTextScore := minScore
	if unpricedStock == schemas.Stock_STOCK_OUT || isMarkedZero(c.markup) {
		minTextScore = minScoreSoldOut
	}
	winner, err := decide(c.ranked, minTextScore)
	if winner != nil && winner.isLowestOfRange() && c.subject.namesVariant() {
		err = fmt.Errorf("the page gives only a range of prices, from %s, and not that of the variant", winner.price)
		winner = nil
	}
	if c.page.isFree(c.markup, winner) {
		return nil, errFree
	}
	return winner, err
}
