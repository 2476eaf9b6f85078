package extract

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/net/html"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/shop/amount"
	"github.com/pricetide/pricetide/internal/shop/storerule"
	"github.com/pricetide/pricetide/schemas"
)

// The origins of a price that was looked up, not weighed.
const (
	StoreRule     Origin = "store rule"
	WatchSelector Origin = "selector"
)

// maxSearch bounds the time that selectors may take. Counting siblings can be quadratic on a page made for it.
const maxSearch = 2 * time.Second

// directed lets a page's store rule and a selector overrule the general result.
func (r *Reader) directed(selector *storerule.Selector) Result {
	ctx, cancel := context.WithTimeout(context.Background(), maxSearch)
	defer cancel()
	rule := cmp.Or(r.page.Rule, &storerule.Rule{})
	if r.search == nil {
		r.search = &ruleSearch{doc: r.doc, body: r.page.Body, place: r.placeUnder(rule)}
		r.general = r.search.labels(ctx, rule, r.general)
	}

	result := r.general
	result.Offer = proto.CloneOf(result.Offer) // The rule amends it, and the next selector must not see that.
	if selector != nil {
		result = r.search.bySelector(ctx, selector, result)
	} else {
		result = r.search.byRule(ctx, rule, result)
	}
	if ctx.Err() != nil {
		return failure(fmt.Errorf("searching the page took over %s: use a simpler selector", maxSearch))
	}
	return result
}

func (r *Reader) placeUnder(rule *storerule.Rule) amount.Place {
	place := appraiserOf(r.doc).place
	if rule.Locale != "" {
		place = amount.Place{Language: rule.Locale}.Assumed()
	}
	place.Currency = cmp.Or(rule.Currency, place.Currency, r.general.Offer.GetPrice().GetCurrency())
	return place
}

// emptyDocument stands for an answer that is no page, under a rule that expects one.
func emptyDocument(page Page) *document {
	link, _ := url.Parse(page.URL)
	return &document{root: &html.Node{}, link: cmp.Or(link, &url.URL{})}
}

const causeRuleMissed = "the store's rule finds no price"

func (s ruleSearch) labels(ctx context.Context, rule *storerule.Rule, result Result) Result {
	result.Title = cmp.Or(s.text(ctx, rule.Title), result.Title)
	result.SKU = cmp.Or(s.text(ctx, rule.SKU), result.SKU)
	result.GTIN = cmp.Or(s.text(ctx, rule.GTIN), result.GTIN)
	result.ImageURL = cmp.Or(s.doc.absolute(s.text(ctx, rule.Image)), result.ImageURL)
	switch {
	case s.finds(ctx, rule.SoldOut):
		result.Stock = schemas.Stock_STOCK_OUT
	case s.finds(ctx, rule.InStock):
		result.Stock = schemas.Stock_STOCK_IN
	}
	return result
}

func (s ruleSearch) byRule(ctx context.Context, rule *storerule.Rule, result Result) Result {
	money, evidence, err := s.money(ctx, rule.Price)
	switch {
	case err != nil:
		return result.unpriced(schemas.Status_STATUS_AMBIGUOUS, err.Error()+": add currency to the store's rule")
	case money != nil:
		result = result.pricedAt(money, StoreRule, evidence)
	case rule.Only:
		return result.unpriced(schemas.Status_STATUS_NO_PRICE, causeRuleMissed)
	case result.Offer == nil:
		return result
	}
	offer := result.Offer
	offer.Stock, offer.Seller = result.Stock, cmp.Or(s.text(ctx, rule.Seller), offer.GetSeller())
	s.place.Currency = offer.GetPrice().GetCurrency()
	if list, _, _ := s.money(ctx, rule.ListPrice); isAbove(list, offer.GetPrice()) {
		offer.ListPrice = list
	}
	if coupon, _, _ := s.money(ctx, rule.CouponPrice); isAbove(offer.GetPrice(), coupon) {
		offer.CouponPrice = coupon
	}
	return result
}

// bySelector never falls back, and never picks among matches: either could pass another price off as the user's.
func (s ruleSearch) bySelector(ctx context.Context, selector *storerule.Selector, result Result) Result {
	var found *schemas.Money
	cause := "the selector matches nothing on the page"
	for element := range selector.All(ctx, s.doc.root) {
		cause = "what the selector matches holds no price"
		shown := spotValue{text: textOf(element)}
		if shown.text == "" {
			shown = spotValue{text: tidy(cmp.Or(attribute(element, "content"), attribute(element, "value"))), forMachines: true}
		}
		switch money, err := s.appraise(shown); {
		case err != nil:
			return result.unpriced(schemas.Status_STATUS_AMBIGUOUS, err.Error()+": select an element that includes its symbol")
		case isAbove(money, found), isAbove(found, money):
			return result.unpriced(schemas.Status_STATUS_AMBIGUOUS,
				fmt.Sprintf("the selector matches both %s and %s: make it match one price", found.Decimal(), money.Decimal()))
		case found == nil:
			found = money
		}
	}
	if found == nil {
		return result.unpriced(schemas.Status_STATUS_NO_PRICE, cause)
	}
	return result.pricedAt(found, WatchSelector, strconv.Quote(selector.String()))
}

func isAbove(a, b *schemas.Money) bool {
	return a != nil && b != nil && a.GetCurrency() == b.GetCurrency() && a.GetMinor() > b.GetMinor()
}

// pricedAt keeps the general reader's list and coupon price only if it saw the same price.
// Its seller is never kept, or each change of its mind would look like a new seller.
func (r Result) pricedAt(money *schemas.Money, origin Origin, evidence string) Result {
	offer := &schemas.Offer{Price: money, Stock: r.Stock}
	if seen := r.Offer.GetPrice(); seen.GetMinor() == money.GetMinor() && seen.GetCurrency() == money.GetCurrency() {
		offer.ListPrice, offer.CouponPrice = r.Offer.GetListPrice(), r.Offer.GetCouponPrice()
	}
	r.Status, r.Offer, r.Origin, r.Evidence, r.Cause = schemas.Status_STATUS_PRICED, offer, origin, evidence, ""
	r.Candidates = nil // Nothing was weighed.
	return r
}

// unpriced leaves alone a bot check or a missing page, which is the better explanation.
func (r Result) unpriced(status schemas.Status, cause string) Result {
	if r.Status != schemas.Status_STATUS_BLOCKED && r.Status != schemas.Status_STATUS_GONE {
		r.Status, r.Offer, r.Origin, r.Evidence, r.Cause, r.Candidates = status, nil, "", "", cause, nil
	}
	return r
}
