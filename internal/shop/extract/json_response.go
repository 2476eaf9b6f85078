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

// JSONAnswer is the origin of a price in a link that answers with JSON instead of a page.
const JSONAnswer Origin = "JSON"

// maxAnswerDepth is deeper than any API puts the price of the product that was asked for.
const maxAnswerDepth = 8

var errAnswerHasNoPrice = errors.New("the link answers with JSON that has no price: " +
	"use the link of the product's page, or name the field in a store rule")

// answerAsideKeys are parts of the keys under which an answer prices other things than its product.
var answerAsideKeys = strings.Fields("related recommend similar accessor upsell crosssell bundle addon shipping delivery " +
	"history previous tier installment instalment subscription sellingplan warranty unitprice member")

func isJSON(body []byte) bool {
	text := bytes.TrimSpace(bytes.TrimPrefix(body, byteOrderMark))
	return len(text) > 0 && len(text) <= MaxBody && (text[0] == '{' || text[0] == '[') && json.Valid(text)
}

// readJSON gives a price only if the answer has just one. With no text to witness, nothing could choose among several.
func readJSON(doc *document, body []byte, place amount.Place) Result {
	search := answerSearch{appraiser: &appraiser{place: place}}
	search.visit(gjson.ParseBytes(bytes.TrimPrefix(body, byteOrderMark)), answerFacts{}, 0)

	facts := cmp.Or(search.facts, search.unpriced)
	result := Result{
		Title: facts.title, SKU: facts.sku, GTIN: facts.gtin, ImageURL: doc.absolute(facts.image), Stock: facts.stock,
	}
	switch {
	case search.doubt != nil:
		return Result{Status: schemas.Status_STATUS_AMBIGUOUS, Cause: search.doubt.Error()}
	case search.offer == nil:
		result.Status, result.Cause = schemas.Status_STATUS_NO_PRICE, errAnswerHasNoPrice.Error()
	default:
		search.offer.Stock = facts.stock
		result.Status, result.Offer = schemas.Status_STATUS_PRICED, search.offer
		result.Origin, result.Evidence, result.About.Kind = JSONAnswer, search.evidence, ProductPage
	}
	return result
}

// answerSearch looks for the prices in a JSON answer, until it has a doubt.
type answerSearch struct {
	appraiser *appraiser

	offer    *schemas.Offer
	evidence string
	// facts are those around the price, and unpriced those of the first thing that has a name.
	facts, unpriced answerFacts
	doubt           error
}

func (s *answerSearch) visit(node gjson.Result, outer answerFacts, depth int) {
	if node.Type != gjson.JSON || depth > maxAnswerDepth {
		return
	}
	facts := outer
	if node.IsObject() {
		object := answerObjectOf(node)
		facts = object.facts(outer)
		if s.unpriced.title == "" {
			s.unpriced = facts
		}
		s.note(object, facts)
	}
	node.ForEach(func(key, child gjson.Result) bool {
		if name := term(key.Str); !isAsideInAnswer(name) {
			s.visit(child, facts, depth+1)
		}
		return s.doubt == nil
	})
}

// isAsideInAnswer also holds for a field with an amount, which is read together with its object.
func isAsideInAnswer(key string) bool {
	return slices.Contains(answerAmountKeys, key) ||
		slices.ContainsFunc(answerAsideKeys, func(part string) bool { return strings.Contains(key, part) })
}

// note takes in an object's own price, if it has one.
func (s *answerSearch) note(object answerObject, facts answerFacts) {
	offer, evidence, err := object.offer(s.appraiser, facts)
	switch {
	case err != nil:
		s.doubt = fmt.Errorf("the link answers with JSON, and %w: a store rule can settle that", err)
	case offer == nil:
	case s.offer == nil:
		s.offer, s.evidence, s.facts = offer, evidence, facts
	case offer.GetPrice().GetMinor() != s.offer.GetPrice().GetMinor(),
		offer.GetPrice().GetCurrency() != s.offer.GetPrice().GetCurrency():
		s.doubt = fmt.Errorf("the link answers with JSON that has several prices, such as %s and %s: name one in a store rule",
			s.offer.GetPrice().Decimal(), offer.GetPrice().Decimal())
	case s.facts.stock != schemas.Stock_STOCK_IN:
		s.facts.stock = cmp.Or(facts.stock, s.facts.stock) // It can be bought if any variant can.
	}
}
