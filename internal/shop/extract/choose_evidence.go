package extract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pricetide/pricetide/schemas"
)

// quote is a candidate whose amount could be read.
type quote struct {
	candidate
	price price
	offer *offer
}

// testimony is what one source says about the page's own product.
type testimony struct {
	labels labels
	offers []*offer
	// prices are the quotes with the role of a price, bounds the ends of a range, and others the rest.
	prices, bounds, others []quote
	// picked is whether the link singled these offers out.
	picked bool
	// hasZero is whether the source gives a price of nothing.
	hasZero bool
	// doubt is why the source could not give a price that it seems to have.
	doubt error
}

var errOtherVariant = errors.New("the page prices other variants than the one that the link names")

func testify(products []*product, subject subject, appraiser *appraiser) (t testimony) {
	var offers []*offer
	for _, p := range products {
		t.labels = t.labels.or(p.labels)
		offers = append(offers, p.offers...)
	}
	if len(offers) == 0 {
		return t
	}
	if !subject.namesVariant() {
		offers = best(offers, ordinariness)
	}
	named := best(offers, subject.match)
	match := subject.match(named[0])
	if match == otherVariant {
		return testimony{labels: t.labels, picked: true, doubt: errOtherVariant}
	}
	t.picked = len(subject.parameters) > 0 && match > 0 && (len(named) < len(offers) || match > 1 && subject.namesVariant())
	t.offers = best(named, ordinariness)
	if !t.picked && !subject.namesVariant() {
		t.offers = defaultsAmong(t.offers)
	}
	for _, o := range t.offers {
		t.hasZero = t.hasZero || o.isZero
		for _, c := range o.candidates {
			t.hasZero = t.hasZero || c.role == rolePrice && isNothing(c.amount)
			price, err := appraiser.appraise(c)
			t.record(quote{candidate: c, price: price, offer: o}, err)
		}
	}
	return t
}

// defaultsAmong keeps the variants that the page opens on, if the source says which.
func defaultsAmong(offers []*offer) []*offer {
	if !slices.ContainsFunc(offers, func(o *offer) bool { return o.isDefault }) {
		return offers
	}
	return slices.DeleteFunc(slices.Clone(offers), func(o *offer) bool { return !o.isDefault })
}

// ordinariness puts new goods by the piece before used ones and bulk prices.
func ordinariness(o *offer) int {
	if o.used || o.bulk {
		return 0
	}
	return 1
}

func (t *testimony) record(q quote, err error) {
	switch {
	case err == nil && q.role == rolePrice:
		t.prices = append(t.prices, q)
	case err == nil && q.role == roleBound:
		t.bounds = append(t.bounds, q)
	case err == nil:
		t.others = append(t.others, q)
	case q.role == rolePrice && !errors.Is(err, errNoAmount):
		t.doubt = err
	}
}

func several(quotes []quote) error {
	for _, q := range quotes {
		if q.price != quotes[0].price {
			return fmt.Errorf("%s gives several prices, such as %s and %s: link to one variant", q.origin, quotes[0].price, q.price)
		}
	}
	return nil
}

// offersAt gives the offers that ask a price or, from a source with no prices, all.
func (t *testimony) offersAt(p price) (offers []*offer) {
	if len(t.prices) == 0 {
		return t.offers
	}
	for _, q := range t.prices {
		if q.price == p {
			offers = append(offers, q.offer)
		}
	}
	return offers
}

// stockIn gives what the most trusted source that knows says.
func stockIn(all []testimony) (stock schemas.Stock) {
	for _, t := range all {
		stock = cmp.Or(stock, stockAmong(t.offers))
	}
	return stock
}

// stockAmong is in stock if any offer is, and out only if all are.
func stockAmong(offers []*offer) schemas.Stock {
	switch {
	case slices.ContainsFunc(offers, func(o *offer) bool { return o.stock == schemas.Stock_STOCK_IN }):
		return schemas.Stock_STOCK_IN
	case len(offers) == 0, slices.ContainsFunc(offers, func(o *offer) bool { return o.stock != schemas.Stock_STOCK_OUT }):
		return schemas.Stock_STOCK_UNSPECIFIED
	}
	return schemas.Stock_STOCK_OUT
}
