package extract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pricetide/pricetide/schemas"
)

// markupPrice is a raw price that could be parsed, with the offer that it belongs to.
type markupPrice struct {
	rawPrice
	price price
	offer *offer
}

// sourceEvidence is what one source says about the page's own product.
type sourceEvidence struct {
	labels labels
	offers []*offer
	// prices have the role of the price, bounds are the ends of a range, and others have any other role.
	prices, bounds, others []markupPrice
	// matchesLink is whether the page's link singled these offers out.
	matchesLink bool
	// hasZero is whether the source gives a price of zero.
	hasZero bool
	// ambiguity is why the source could not give a price that it seems to have.
	ambiguity error
}

func (e sourceEvidence) hasPrice() bool { return len(e.prices) > 0 }

var errOtherVariant = errors.New("the page prices other variants than the one that the link names")

// gatherEvidence picks the offers that the page's link is about from one source's products, and parses their prices.
func gatherEvidence(products []*product, subject subject, parser *priceParser) (e sourceEvidence) {
	var offers []*offer
	for _, p := range products {
		e.labels = e.labels.or(p.labels)
		offers = append(offers, p.offers...)
	}
	if len(offers) == 0 {
		return e
	}
	if !subject.namesVariant() {
		offers = best(offers, ordinariness)
	}
	named := best(offers, subject.match)
	match := subject.match(named[0])
	if match == otherVariant {
		return sourceEvidence{labels: e.labels, matchesLink: true, ambiguity: errOtherVariant}
	}
	isSingledOut := len(named) < len(offers) || match > 1 && subject.namesVariant()
	e.matchesLink = len(subject.parameters) > 0 && match > 0 && isSingledOut
	e.offers = best(named, ordinariness)
	if !e.matchesLink && !subject.namesVariant() {
		e.offers = defaultsAmong(e.offers)
	}
	for _, o := range e.offers {
		e.addPrices(o, parser)
	}
	return e
}

// defaultsAmong keeps the variants that the page opens on, if the source says which.
func defaultsAmong(offers []*offer) []*offer {
	if !slices.ContainsFunc(offers, func(o *offer) bool { return o.isDefault }) {
		return offers
	}
	return slices.DeleteFunc(slices.Clone(offers), func(o *offer) bool { return !o.isDefault })
}

// ordinariness is a score for best that puts new goods by the piece before used ones and bulk prices.
func ordinariness(o *offer) int {
	if o.used || o.bulk {
		return 0
	}
	return 1
}

// addPrices parses an offer's prices, and files each by its role.
func (e *sourceEvidence) addPrices(o *offer, parser *priceParser) {
	e.hasZero = e.hasZero || o.isZero
	for _, raw := range o.prices {
		e.hasZero = e.hasZero || raw.role == rolePrice && isZeroAmount(raw.amount)
		price, err := parser.parse(raw)
		parsed := markupPrice{rawPrice: raw, price: price, offer: o}
		switch {
		case err == nil && raw.role == rolePrice:
			e.prices = append(e.prices, parsed)
		case err == nil && raw.role == roleBound:
			e.bounds = append(e.bounds, parsed)
		case err == nil:
			e.others = append(e.others, parsed)
		case raw.role == rolePrice && !errors.Is(err, errNoAmount):
			e.ambiguity = err
		}
	}
}

// severalPrices returns an error for the user if the prices differ.
func severalPrices(prices []markupPrice) error {
	for _, m := range prices {
		if first := prices[0].price; m.price != first {
			return fmt.Errorf("%s gives several prices, such as %s and %s: link to one variant",
				m.origin, first, m.price)
		}
	}
	return nil
}

// offersAt returns the offers that have a price or, from a source with no prices, all offers.
func (e *sourceEvidence) offersAt(p price) (offers []*offer) {
	if !e.hasPrice() {
		return e.offers
	}
	for _, m := range e.prices {
		if m.price == p {
			offers = append(offers, m.offer)
		}
	}
	return offers
}

// stockIn returns the stock according to the most trusted source that gives one.
func stockIn(all []sourceEvidence) (stock schemas.Stock) {
	for _, t := range all {
		stock = cmp.Or(stock, stockAmong(t.offers))
	}
	return stock
}
