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

// These keys are in the form that term returns. The first of a list that an object has counts.
var (
	responseSaleKeys = strings.Fields(`
		saleprice specialprice finalprice currentprice sellingprice offerprice discountedprice`)
	responsePriceKeys  = strings.Fields("price pricecents priceincents")
	responseFormerKeys = strings.Fields("listprice regularprice originalprice oldprice wasprice compareatprice msrp")
	responseAmountKeys = slices.Concat(responseSaleKeys, responsePriceKeys, responseFormerKeys)
	// responseInnerKeys hold the number of an amount that is an object.
	responseInnerKeys    = strings.Fields("sale current final amount value centamount cents")
	responseCurrencyKeys = strings.Fields("currency currencycode pricecurrency")
)

// maxResponseFields bounds the memory of one object. One with more is a table, and no product.
const maxResponseFields = 1000

// responseFacts are what an object of a JSON response, or one around it, says beside a price.
type responseFacts struct {
	labels
	currency string
	stock    schemas.Stock
	// decimals is how many of a whole number's digits are a fraction, on the platforms that write prices so.
	decimals int
}

// responseObject has the fields of one JSON object, by term.
type responseObject map[string]gjson.Result

func responseObjectOf(node gjson.Result) responseObject {
	object := responseObject{}
	node.ForEach(func(key, field gjson.Result) bool {
		if field.Type != gjson.Null && field.Raw != `""` {
			object[term(key.Str)] = field
		}
		return len(object) < maxResponseFields
	})
	return object
}

func (o responseObject) first(keys ...string) (key string, field gjson.Result) {
	for _, key := range keys {
		if field, found := o[key]; found {
			return key, field
		}
	}
	return "", gjson.Result{}
}

func (o responseObject) text(keys ...string) string {
	_, field := o.first(keys...)
	if field.Type != gjson.String && field.Type != gjson.Number {
		return ""
	}
	return strings.Clone(tidy(clip(field.String()))) // A slice would keep the whole response in memory.
}

// facts adds what the object says to what the objects around it say.
func (o responseObject) facts(outer responseFacts) responseFacts {
	own := labels{
		title: o.text("name", "title", "productname"),
		sku:   o.text("sku"),
		image: o.text("image", "imageurl"),
		gtin:  o.text("gtin", "gtin13", "gtin14", "gtin12", "ean", "upc", "barcode"),
	}
	facts := responseFacts{
		labels:   own.or(outer.labels),
		currency: cmp.Or(o.text(responseCurrencyKeys...), outer.currency),
		stock:    cmp.Or(o.stock(), outer.stock),
		decimals: outer.decimals,
	}
	facts.title = cmp.Or(outer.title, own.title) // An inner name is seldom more than a size.
	if o["handle"].Exists() && o["pricemin"].Exists() {
		facts.decimals = centsDigits // Shopify's /products/HANDLE.js.
	}
	if unit := o["currencyminorunit"].Int(); unit > 0 && unit <= maxResponseDecimals {
		facts.decimals = int(unit) // WooCommerce's Store API.
	}
	return facts
}

// maxResponseDecimals is over any shop's number of decimals.
const maxResponseDecimals = 10

func (o responseObject) stock() schemas.Stock {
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

// offer returns the object's own price and the field that held it. The offer is nil if the object has no price.
func (o responseObject) offer(parser *priceParser, facts responseFacts) (*schemas.Offer, string, error) {
	price, evidence, priceErr := o.money(responsePriceKeys, parser, facts)
	sale, saleEvidence, saleErr := o.money(responseSaleKeys, parser, facts)
	former, _, _ := o.money(responseFormerKeys, parser, facts)
	_, onSale := o.first("onsale", "isonsale")
	isWooCommerce := o["currencyminorunit"].Exists() // It keeps the price of a sale that is over.
	switch {
	case priceErr != nil, saleErr != nil:
		return nil, "", cmp.Or(priceErr, saleErr)
	case price == nil && sale == nil:
		return nil, "", nil
	case price != nil && (sale == nil || onSale.Type == gjson.False || isWooCommerce):
		// No sale is on.
	case isAbove(sale, price):
		return nil, "", fmt.Errorf("it gives both %s and %s", evidence, saleEvidence)
	default:
		former = cmp.Or(former, price)
		price, evidence = sale, saleEvidence
	}
	offer := &schemas.Offer{Price: price}
	if isAbove(former, price) {
		offer.ListPrice = former
	}
	return offer, evidence, nil
}

// money returns the amount under the first of the keys that the object has, or nil if there is none.
func (o responseObject) money(
	keys []string, parser *priceParser, facts responseFacts,
) (money *schemas.Money, evidence string, err error) {
	key, field := o.first(keys...)
	if field.IsObject() {
		inner := responseObjectOf(field)
		facts.currency = cmp.Or(inner.text(responseCurrencyKeys...), facts.currency)
		innerKey, number := inner.first(responseInnerKeys...)
		key, field = key+"."+innerKey, number
	}
	found := rawPrice{amount: tidy(field.Str), notation: forMachines, currency: facts.currency, origin: JSONResponse}
	if field.Type == gjson.Number {
		found.amount, found.notation = strconv.FormatFloat(field.Num, 'f', -1, 64), exact
	}
	evidence = fmt.Sprintf("%s = %.60q", key, found.amount)

	if isWholeNumber(found.amount) {
		found.amount, found.notation = inUnits(found.amount, key, facts, parser.place), exact
	}
	asked, err := parser.parse(found)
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

// inUnits takes a whole number as it is, unless its key or its platform says that it counts cents. A mistake then
// makes a price too high, which fires no watch.
func inUnits(whole, key string, facts responseFacts, place amount.Place) string {
	switch {
	case strings.Contains(key, "cent"):
		return fromMinorUnits(whole, place.Resolve(facts.currency))
	case facts.decimals > 0:
		return trimZeros(shiftPoint(whole, facts.decimals))
	}
	return whole
}
