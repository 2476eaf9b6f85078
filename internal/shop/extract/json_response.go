package extract

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pricetide/pricetide/internal/shop/amount"
	"github.com/pricetide/pricetide/schemas"
)

// maxResponseDepth is deeper than any API puts the price of the product that was asked for.
const maxResponseDepth = 8

var errResponseHasNoPrice = errors.New("the link answers with JSON that has no price: " +
	"use the link of the product's page, or name the field in a store rule")

// responseSkippedKeys are parts of the keys under which a response prices other things than its product.
var responseSkippedKeys = strings.Fields(`
	related recommend similar accessor upsell crosssell bundle addon shipping delivery
	history previous tier installment instalment subscription sellingplan warranty unitprice member`)

func isJSON(body []byte) bool {
	text := bytes.TrimSpace(bytes.TrimPrefix(body, byteOrderMark))
	return len(text) > 0 && len(text) <= MaxBody && (text[0] == '{' || text[0] == '[') && json.Valid(text)
}

// readJSON reads a response that is JSON. It gives a price only if the response has just one, since there is no text
// by which to choose among several.
func readJSON(doc *document, body []byte, place amount.Place) Result {
	search := responseSearch{parser: &priceParser{place: place}}
	search.visit(gjson.ParseBytes(bytes.TrimPrefix(body, byteOrderMark)), responseFacts{}, 0)

	facts := cmp.Or(search.facts, search.unpriced)
	result := Result{
		Title:    facts.title,
		SKU:      facts.sku,
		GTIN:     facts.gtin,
		ImageURL: doc.absolute(facts.image),
		Stock:    facts.stock,
	}
	switch {
	case search.ambiguity != nil:
		return Result{Status: schemas.Status_STATUS_AMBIGUOUS, Cause: search.ambiguity.Error()}
	case search.offer == nil:
		result.Status, result.Cause = schemas.Status_STATUS_NO_PRICE, errResponseHasNoPrice.Error()
	default:
		search.offer.Stock = facts.stock
		result.Status, result.Offer = schemas.Status_STATUS_PRICED, search.offer
		result.Origin, result.Evidence = JSONResponse, search.evidence
		result.About.Kind = ProductPage
	}
	return result
}

// responseSearch looks for the prices in a JSON response, and stops at the first ambiguity.
type responseSearch struct {
	parser *priceParser

	offer    *schemas.Offer
	evidence string
	// facts are what is said around the price.
	facts responseFacts
	// unpriced are the facts of the first object that has a name, for a response without a price.
	unpriced  responseFacts
	ambiguity error
}

func (s *responseSearch) visit(node gjson.Result, outer responseFacts, depth int) {
	if node.Type != gjson.JSON || depth > maxResponseDepth {
		return
	}
	facts := outer
	if node.IsObject() {
		object := responseObjectOf(node)
		facts = object.facts(outer)
		if s.unpriced.title == "" {
			s.unpriced = facts
		}
		s.note(object, facts)
	}
	node.ForEach(func(key, child gjson.Result) bool {
		if name := term(key.Str); !isSkippedKey(name) {
			s.visit(child, facts, depth+1)
		}
		return s.ambiguity == nil
	})
}

// isSkippedKey reports whether the search stays out of a field: one about other things, or an amount, which is read
// together with its object.
func isSkippedKey(key string) bool {
	return slices.Contains(responseAmountKeys, key) ||
		slices.ContainsFunc(responseSkippedKeys, func(part string) bool { return strings.Contains(key, part) })
}

// note records an object's own price, if it has one.
func (s *responseSearch) note(object responseObject, facts responseFacts) {
	offer, evidence, err := object.offer(s.parser, facts)
	switch {
	case err != nil:
		s.ambiguity = fmt.Errorf("the link answers with JSON, and %w: a store rule can settle that", err)
	case offer == nil:
	case s.offer == nil:
		s.offer, s.evidence = offer, evidence
		s.facts = facts
	case offer.GetPrice().GetMinor() != s.offer.GetPrice().GetMinor(),
		offer.GetPrice().GetCurrency() != s.offer.GetPrice().GetCurrency():
		s.ambiguity = fmt.Errorf(
			"the link answers with JSON that has several prices, such as %s and %s: name one in a store rule",
			s.offer.GetPrice().Decimal(), offer.GetPrice().Decimal())
	case s.facts.stock != schemas.Stock_STOCK_IN:
		s.facts.stock = cmp.Or(facts.stock, s.facts.stock) // It can be bought if any variant can.
	}
}
