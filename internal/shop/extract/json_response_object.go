package extract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pricetide/pricetide/internal/shop/amount"
	"github.com/pricetide/pricetide/schemas"
)

// Keys are as term gives them, and the first that an object has counts.
var (
	answerSaleKeys   = strings.Fields("saleprice specialprice finalprice currentprice sellingprice offerprice discountedprice")
	answerPriceKeys  = strings.Fields("price pricecents priceincents")
	answerFormerKeys = strings.Fields("listprice regularprice originalprice oldprice wasprice compareatprice msrp")
	answerAmountKeys = slices.Concat(answerSaleKeys, answerPriceKeys, answerFormerKeys)
	// answerInnerKeys hold the number of an amount that is an object.
	answerInnerKeys    = strings.Fields("sale current final amount value centamount cents")
	answerCurrencyKeys = strings.Fields("currency currencycode pricecurrency")
)

// maxAnswerFields bounds the memory of one object. One with more is a table, and no product.
const maxAnswerFields = 1000

// answerFacts are what an object of a JSON answer, or one around it, says beside a price.
type answerFacts struct {
	labels
	currency string
	stock    schemas.Stock
	// decimals is how many of a whole number's digits are a fraction, on the platforms that write prices so.
	decimals int
}

// answerObject has the fields of one JSON object, by term.
type answerObject map[string]gjson.Result

func answerObjectOf(node gjson.Result) answerObject {
	object := answerObject{}
	node.ForEach(func(key, field gjson.Result) bool {
		if field.Type != gjson.Null && field.Raw != `""` {
			object[term(key.Str)] = field
		}
		return len(object) < maxAnswerFields
	})
	return object
}

func (o answerObject) first(keys ...string) (key string, field gjson.Result) {
	for _, key := range keys {
		if field, found := o[key]; found {
			return key, field
		}
	}
	return "", gjson.Result{}
}

func (o answerObject) text(keys ...string) string {
	_, field := o.first(keys...)
	if field.Type != gjson.String && field.Type != gjson.Number {
		return ""
	}
	return strings.Clone(tidy(clip(field.String()))) // A slice would keep the whole answer in memory.
}

func (o answerObject) facts(outer answerFacts) answerFacts {
	own := labels{
		title: o.text("name", "title", "productname"), sku: o.text("sku"), image: o.text("image", "imageurl"),
		gtin: o.text("gtin", "gtin13", "gtin14", "gtin12", "ean", "upc", "barcode"),
	}
	facts := answerFacts{
		labels:   own.or(outer.labels),
		currency: cmp.Or(o.text(answerCurrencyKeys...), outer.currency),
		stock:    cmp.Or(o.stock(), outer.stock),
		decimals: outer.decimals,
	}
	facts.title = cmp.Or(outer.title, own.title) // An inner name is seldom more than a size.
	if o["handle"].Exists() && o["pricemin"].Exists() {
		facts.decimals = 2 // Shopify's /products/HANDLE.js.
	}
	if unit := o["currencyminorunit"].Int(); unit > 0 && unit <= maxAnswerDecimals {
		facts.decimals = int(unit) // WooCommerce's Store API.
	}
	return facts
}

// maxAnswerDecimals is over any shop's number of decimals.
const maxAnswerDecimals = 10

func (o answerObject) stock() schemas.Stock {
	_, available := o.first("instock", "isinstock", "available", "isavailable")
	_, soldOut := o.first("soldout", "issoldout", "outofstock")
	switch {
	case available.Type == gjson.False, soldOut.Type == gjson.True:
		return schemas.Stock_STOCK_OUT
	case available.Type == gjson.True, soldOut.Type == gjson.False:
		return schemas.Stock_STOCK_IN
	}
	return stockOf(o.text("availability", "stockstatus", "stock"))
}

// offer gives nil if the object has no price of its own.
func (o answerObject) offer(appraiser *appraiser, facts answerFacts) (offer *schemas.Offer, evidence string, err error) {
	regular, regularEvidence, regularErr := o.money(answerPriceKeys, appraiser, facts)
	sale, saleEvidence, saleErr := o.money(answerSaleKeys, appraiser, facts)
	former, _, _ := o.money(answerFormerKeys, appraiser, facts)
	_, onSale := o.first("onsale", "isonsale")
	switch {
	case regularErr != nil, saleErr != nil:
		return nil, "", cmp.Or(regularErr, saleErr)
	case regular != nil && (sale == nil || onSale.Type == gjson.False || o["currencyminorunit"].Exists()):
		offer, evidence = &schemas.Offer{Price: regular}, regularEvidence // WooCommerce keeps the price of a sale that is over.
	case sale == nil:
		return nil, "", nil
	case isAbove(sale, regular):
		return nil, "", fmt.Errorf("it gives both %s and %s", regularEvidence, saleEvidence)
	default:
		offer, evidence, former = &schemas.Offer{Price: sale}, saleEvidence, cmp.Or(former, regular)
	}
	if isAbove(former, offer.GetPrice()) {
		offer.ListPrice = former
	}
	return offer, evidence, nil
}

// money gives nil if none of the keys holds an amount.
func (o answerObject) money(keys []string, appraiser *appraiser, facts answerFacts) (*schemas.Money, string, error) {
	key, field := o.first(keys...)
	if field.IsObject() {
		inner := answerObjectOf(field)
		facts.currency = cmp.Or(inner.text(answerCurrencyKeys...), facts.currency)
		innerKey, number := inner.first(answerInnerKeys...)
		key, field = key+"."+innerKey, number
	}
	found := candidate{amount: tidy(clip(field.Str)), notation: forMachines, currency: facts.currency, origin: JSONAnswer}
	if field.Type == gjson.Number {
		found.amount, found.notation = strconv.FormatFloat(field.Num, 'f', -1, 64), exact
	}
	evidence := fmt.Sprintf("%s = %.60q", key, found.amount)

	if amount.IsPlain(found.amount) && !strings.Contains(found.amount, ".") {
		found.amount, found.notation = inUnits(found.amount, key, facts, appraiser.place), exact
	}
	asked, err := appraiser.appraise(found)
	switch {
	case errors.Is(err, errNoAmount):
		return nil, "", nil
	case errors.Is(err, errNoCurrency):
		return nil, "", errCurrencyUnnamed
	case err != nil:
		return nil, "", err
	}
	return asked.money(), evidence, nil
}

// inUnits takes a whole number as it stands unless its key or its platform says that it counts cents.
// A mistake then makes a price too high, which reaches no target.
func inUnits(whole, key string, facts answerFacts, place amount.Place) string {
	if strings.Contains(key, "cent") {
		minor, _ := strconv.ParseInt(whole, 10, 64)
		return (&schemas.Money{Minor: minor, Currency: place.Resolve(facts.currency)}).Decimal()
	}
	if facts.decimals == 0 {
		return whole
	}
	padded := strings.Repeat("0", max(facts.decimals+1-len(whole), 0)) + whole
	point := len(padded) - facts.decimals
	return shortest(padded[:point] + "." + padded[point:])
}
