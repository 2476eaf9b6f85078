package extract

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pricetide/pricetide/internal/shop/amount"
	"github.com/pricetide/pricetide/schemas"
)

// These keys are in the form that term returns, the most specific first.
var (
	// statePriceKeys lead from a product to what it costs now.
	statePriceKeys = strings.Fields(`
		saleprice finalprice currentprice discountedprice specialprice sellingprice offerprice customerprice
		formattedcurrentprice currentretail priceincltax priceinclvat pricewithtax grossprice formattedprice
		priceformatted displayprice price pricecents priceincents prices pricing priceinfo pricedata pricev2
		calculatedprice offers commertialoffer pricerange`)
	// keysInPrices lead on from an object under one of statePriceKeys. Most mean a price only there.
	keysInPrices = slices.Concat(
		strings.Fields(`
			discounted discountprice sale sales current now final actual selling minimumprice minvariantprice
			gross withtax incltax inclvat formatted formattedvalue formattedamount pricestring`),
		statePriceKeys,
		strings.Fields(`centamount cents calculatedamount amount value decimalvalue baseprice`),
	)
	stateCurrencyKeys = strings.Fields(`currencycode currency pricecurrency currencyiso currencyunit`)
	stockKeys         = strings.Fields(`
		availableforsale instock isinstock available isavailable availability stockstatus availabilitystatus`)
	// openingKeys hold the variant that a page opens on.
	openingKeys = strings.Fields(`
		selectedvariant selectedorfirstavailablevariant currentvariant defaultvariant mastervariant`)
)

// maxPriceLevels is how deep in a product its price may be, as in price_range.minimum_price.final_price.value.
const maxPriceLevels = 5

// members are the members of a JSON object that are not null, by the terms of their keys.
type members map[string]gjson.Result

// maxMembers bounds the members read from one object. An object with more is a table keyed by id.
const maxMembers = 400

func membersOf(object gjson.Result) members {
	found := members{}
	if object.IsObject() {
		object.ForEach(func(key, value gjson.Result) bool {
			name, _, _ := strings.Cut(key.Str, "(") // Apollo keeps a field's arguments in its key.
			if value.Type != gjson.Null {
				found[term(name)] = value
			}
			return len(found) < maxMembers
		})
	}
	return found
}

func (m members) first(keys ...string) gjson.Result {
	for _, key := range keys {
		if value, found := m[key]; found {
			return value
		}
	}
	return gjson.Result{}
}

// stateOffers returns one offer for each of a product's variants, or else one for the product.
func stateOffers(object gjson.Result) []*offer {
	product := membersOf(object)
	template := rawPrice{origin: AppState, property: "product", currency: product.currency()}
	if product["pricevaries"].Exists() {
		template.notation = inHundredths // This is how Shopify's themes print a product.
	}
	variants := variantOffers(product, template)
	own := product.price(template, 0)
	// A product's own price may be only the lowest of its variants'.
	if own == nil || len(variants) > 0 && (variants[0].link != "" || product.first(openingKeys...).Exists()) {
		return variants
	}
	return slices.Insert(variants, 0, &offer{prices: own, stock: product.stock()})
}

// maxStateVariants is as many as a storefront asks for at once.
const maxStateVariants = 250

// variantOffers returns the variants' offers. The first is the variant that the page opens on: the one that the
// state selects, or else the first for sale.
func variantOffers(product members, template rawPrice) (offers []*offer) {
	variants := variantsIn(product["variants"])
	for _, variant := range variants[:min(len(variants), maxStateVariants)] {
		if o := variantOffer(membersOf(variant), template); o != nil {
			offers = append(offers, o)
		}
	}
	if opening := variantOffer(membersOf(product.first(openingKeys...)), template); opening != nil {
		return slices.Insert(offers, 0, opening)
	}
	forSale := slices.IndexFunc(offers, func(o *offer) bool { return o.stock != schemas.Stock_STOCK_OUT })
	if forSale > 0 {
		offers[0], offers[forSale] = offers[forSale], offers[0]
	}
	return offers
}

// variantsIn reads a list, or a GraphQL connection.
func variantsIn(variants gjson.Result) []gjson.Result {
	if variants.IsArray() {
		return elements(variants)
	}
	return slices.Concat(elements(variants.Get("nodes")), elements(variants.Get("edges.#.node")))
}

func variantOffer(variant members, template rawPrice) *offer {
	template.property = "variant"
	prices := variant.price(template, 0)
	if prices == nil {
		return nil
	}
	o := &offer{labels: labels{sku: tidy(variant["sku"].String())}, stock: variant.stock(), prices: prices}
	// Only Shopify's ids are known to be those in links.
	if id := variant["id"].String(); strings.HasPrefix(id, "gid://shopify/") || template.notation == inHundredths {
		o.link = "?variant=" + url.QueryEscape(path.Base(clip(id)))
	}
	return o
}

// price follows the most specific key that leads to an amount. Level counts the objects entered since the product.
func (m members) price(template rawPrice, level int) []rawPrice {
	template.currency = cmp.Or(m.currency(), template.currency)
	if m["currencyminorunit"].Int() == centsDigits {
		template.notation = inHundredths
	}
	if m["pricecurrency"].Exists() || m["value"].Exists() && m.currency() != "" && template.notation != inHundredths {
		template.notation = exact // Schema.org and GraphQL's money types count whole units.
	}
	keys := statePriceKeys
	if level > 0 {
		keys = keysInPrices
	}
	for _, key := range keys {
		value, found := m[key]
		if !found || key == "saleprice" && m.first("onsale", "isonsale").Type == gjson.False {
			continue
		}
		inner := template
		inner.property += " " + key
		if key == "centamount" && m["fractiondigits"].Raw != "0" || strings.HasSuffix(key, "cents") {
			inner.notation = inHundredths
		}
		if prices := amountIn(value, inner, level); prices != nil {
			return prices
		}
	}
	return nil
}

// amountIn returns a copy of the template with the amount that a value is or holds, or nil if there is none.
func amountIn(value gjson.Result, template rawPrice, level int) []rawPrice {
	if value.IsArray() && !value.Get("1").Exists() {
		value = value.Get("0") // A longer list may be of tiers, currencies or sellers.
	}
	if value.IsObject() && level < maxPriceLevels {
		return membersOf(value).price(template, level+1)
	}
	text := amountText(value)
	if isZero(text) || len(text) > maxAmountBytes {
		return nil
	}
	raw := template
	raw.amount = text
	switch {
	case !amount.IsPlain(text) && markIn(text) == "" && !hasCents(text):
		return nil
	case !amount.IsPlain(text):
		raw.notation = forPeople
	case isWholeNumber(text) && raw.notation == inHundredths:
		raw.amount, raw.notation = shiftPoint(text, centsDigits), exact
	case isWholeNumber(text) && raw.notation != exact:
		raw.notation = unscaled
	case value.Type == gjson.Number:
		raw.notation = exact
	default:
		raw.notation = forMachines
	}
	return []rawPrice{raw}
}

// amountText returns a number or a string as text, and "" for any other value or a reference.
func amountText(value gjson.Result) string {
	if value.Type == gjson.Number {
		return clip(value.Raw)
	}
	// In React's stream a single leading dollar starts a reference, and a literal one is doubled.
	text := tidy(value.Str)
	switch rest, hasDollar := strings.CutPrefix(text, "$"); {
	case hasDollar && strings.HasPrefix(rest, "$"):
		return rest
	case hasDollar && !hasCents(rest):
		return ""
	}
	return text
}

func (m members) currency() string {
	value := m.first(stateCurrencyKeys...)
	code := cmp.Or(value.Str, scalar(value, "code", "isoCode"))
	if len(code) == len("EUR") && code == strings.ToUpper(code) && !strings.HasPrefix(code, "$") {
		return code
	}
	return ""
}

func (m members) stock() schemas.Stock {
	value := m.first(stockKeys...)
	return cmp.Or(stockIf(value), stockOf(value.Str))
}
