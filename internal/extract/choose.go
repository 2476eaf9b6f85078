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
	// prices are the quotes with the role of a price, and others the rest.
	prices, others []quote
	// picked is whether the link singled these offers out.
	picked bool
	// doubt is why the source could not give a price that it seems to have.
	doubt error
}

var errOtherVariant = errors.New("the page prices other variants than the one that the link names")

// choose gives a price only if it is the one price that every source allows.
func choose(doc *document, found [][]*product) Result {
	subject, appraiser := subjectOf(doc), appraiserOf(doc)
	var all []testimony
	for _, products := range subject.ownProducts(found) {
		all = append(all, testify(products, subject, appraiser))
	}
	// Markup that knows nothing of variants describes the default one.
	heard := slices.DeleteFunc(slices.Clone(all), func(t testimony) bool { return !t.picked })
	if len(heard) == 0 {
		heard = all
	}

	winner, err := agree(heard, subject.namesVariant())
	if winner != nil && appraiser.isStruckOut(winner.price) {
		winner, err = nil, fmt.Errorf("%s gives %s, which the page strikes through", winner.origin, winner.price)
	}
	var result Result
	switch {
	case winner != nil:
		result = priced(*winner, heard)
	case err != nil:
		result = Result{Status: schemas.Status_STATUS_AMBIGUOUS, Cause: err.Error()}
	default:
		result = Result{Status: schemas.Status_STATUS_NO_PRICE, Cause: "the page has no price in JSON-LD, microdata or OpenGraph"}
	}

	var named labels
	if winner != nil {
		named = winner.offer.labels
	}
	for _, t := range all {
		named = named.or(t.labels)
		if winner == nil {
			result.Stock = cmp.Or(result.Stock, stockAmong(t.offers))
		}
	}
	result.Title, result.SKU, result.GTIN, result.ImageURL = named.title, named.sku, named.gtin, named.image
	return result
}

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
		offers = best(offers, newness)
	}
	named := best(offers, subject.match)
	match := subject.match(named[0])
	if match == otherVariant {
		return testimony{labels: t.labels, picked: true, doubt: errOtherVariant}
	}
	t.picked = len(subject.parameters) > 0 && match > 0 && (len(named) < len(offers) || match > 1 && subject.namesVariant())
	t.offers = best(named, newness)
	for _, o := range t.offers {
		for _, c := range o.candidates {
			price, err := appraiser.appraise(c)
			t.record(quote{candidate: c, price: price, offer: o}, err)
		}
	}
	return t
}

func newness(o *offer) int {
	if o.used {
		return 0
	}
	return 1
}

func (t *testimony) record(q quote, err error) {
	switch {
	case err == nil && q.role == rolePrice:
		t.prices = append(t.prices, q)
	case err == nil && q.role == roleBound:
		t.doubt = fmt.Errorf("the page gives only a range of prices, from %s: link to one variant", q.price)
	case err == nil:
		t.others = append(t.others, q)
	case q.role == rolePrice && !errors.Is(err, errNoAmount):
		t.doubt = err
	}
}

// agree finds the one price that all sources with any price have in common. Where the link
// names a variant, one source may not narrow another's choice, as it may mean the default.
func agree(heard []testimony, variantNamed bool) (*quote, error) {
	var (
		common []quote
		doubt  error
	)
	for _, t := range heard {
		doubt = cmp.Or(doubt, t.doubt)
		if len(t.prices) == 0 {
			continue
		}
		if err := several(t.prices); err != nil && variantNamed {
			return nil, err
		}
		if common == nil {
			common = slices.Clone(t.prices)
			continue
		}
		allowed := make(map[price]bool, len(t.prices))
		for _, q := range t.prices {
			allowed[q.price] = true
		}
		first := common[0]
		if common = slices.DeleteFunc(common, func(q quote) bool { return !allowed[q.price] }); len(common) == 0 {
			return nil, fmt.Errorf("%s gives %s but %s gives %s", first.origin, first.price, t.prices[0].origin, t.prices[0].price)
		}
	}
	if common == nil {
		return nil, doubt
	}
	if err := several(common); err != nil {
		return nil, err
	}
	return &common[0], nil
}

func several(quotes []quote) error {
	for _, q := range quotes {
		if q.price != quotes[0].price {
			return fmt.Errorf("%s gives several prices, such as %s and %s: link to one variant", q.origin, quotes[0].price, q.price)
		}
	}
	return nil
}

// priced completes the winner with what its fellow offers at that price say.
func priced(winner quote, heard []testimony) Result {
	chosen := &schemas.Offer{Price: winner.price.money(), Seller: winner.offer.seller}
	for _, t := range heard {
		offers := t.offers
		if len(t.prices) > 0 {
			offers = nil
		}
		for _, q := range t.prices {
			if q.price == winner.price {
				offers = append(offers, q.offer)
			}
		}
		chosen.Stock = cmp.Or(chosen.GetStock(), stockAmong(offers))
		for _, q := range t.others {
			switch {
			case len(offers) == 0 || q.offer != offers[0] || q.price.currency != winner.price.currency:
			case q.role == roleList && q.price.minor > winner.price.minor:
				chosen.ListPrice = cmp.Or(chosen.GetListPrice(), q.price.money())
			case q.role == roleMember && q.price.minor < winner.price.minor:
				chosen.CouponPrice = cmp.Or(chosen.GetCouponPrice(), q.price.money())
			}
		}
	}
	return Result{
		Status: schemas.Status_STATUS_PRICED, Offer: chosen, Stock: chosen.GetStock(),
		Origin: winner.origin, Evidence: fmt.Sprintf("%s = %.60q", winner.evidence, winner.amount),
	}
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
