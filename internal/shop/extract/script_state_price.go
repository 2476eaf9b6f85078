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

// Keys are as term gives them, the most telling first.
var (
	// statePriceKeys lead from a product to what it costs now.
	statePriceKeys = strings.Fields(`saleprice finalprice currentprice discountedprice specialprice sellingprice offerprice customerprice
		formattedcurrentprice currentretail priceincltax priceinclvat pricewithtax grossprice formattedprice priceformatted displayprice
		price pricecents priceincents prices pricing priceinfo pricedata pricev2 calculatedprice offers commertialoffer pricerange`)
	// These lead on from there, and mean a price only there.
	keysInPrices = slices.Concat(
		strings.Fields(`discounted discountprice sale sales current now final actual selling minimumprice minvariantprice
			gross withtax incltax inclvat formatted formattedvalue formattedamount pricestring`),
		statePriceKeys,
		strings.Fields(`centamount cents calculatedamount amount value decimalvalue baseprice`),
	)
	stateCurrencyKeys = strings.Fields(`currencycode currency pricecurrency currencyiso currencyunit`)
	stockKeys         = strings.Fields(`availableforsale instock isinstock available isavailable availability stockstatus availabilitystatus`)
	// openingKeys hold the variant that a page opens on.
	openingKeys = strings.Fields(`selectedvariant selectedorfirstavailablevariant currentvariant defaultvariant mastervariant`)
)

// maxPriceLevels is how deep in a product its price may be, as in price_range.minimum_price.final_price.value.
const maxPriceLevels = 5

// members are those of an object that can matter here, by the terms of their keys.
type members map[string]gjson.Result

// maxMembers passes over most of a table that is keyed by id.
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

// stateOffers gives one offer for each of a product's variants, or else one for the product.
func stateOffers(object gjson.Result) []*offer {
	product := membersOf(object)
	like := candidate{origin: AppState, evidence: "product", currency: product.currency()}
	if product["pricevaries"].Exists() {
		like.notation = inHundredths // This is how Shopify's themes print a product.
	}
	variants := variantOffers(product, like)
	own := product.price(like, 0)
	// A product's own price may be only the lowest of its variants'.
	if own == nil || len(variants) > 0 && (variants[0].link != "" || product.first(openingKeys...).Exists()) {
		return variants
	}
	return slices.Insert(variants, 0, &offer{candidates: own, stock: product.stock()})
}

// maxStateVariants is as many as a storefront asks for at once.
const maxStateVariants = 250

// variantOffers puts first the variant that the page opens on: the one that is named so, or else the first for sale.
func variantOffers(product members, like candidate) (offers []*offer) {
	variants := variantsIn(product["variants"])
	for _, variant := range variants[:min(len(variants), maxStateVariants)] {
		if o := variantOffer(membersOf(variant), like); o != nil {
			offers = append(offers, o)
		}
	}
	if opening := variantOffer(membersOf(product.first(openingKeys...)), like); opening != nil {
		return slices.Insert(offers, 0, opening)
	}
	if forSale := slices.IndexFunc(offers, func(o *offer) bool { return o.stock != schemas.Stock_STOCK_OUT }); forSale > 0 {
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

func variantOffer(variant members, like candidate) *offer {
	like.evidence = "variant"
	candidates := variant.price(like, 0)
	if candidates == nil {
		return nil
	}
	o := &offer{labels: labels{sku: tidy(variant["sku"].String())}, stock: variant.stock(), candidates: candidates}
	// Only Shopify's ids are known to be those in links.
	if id := variant["id"].String(); strings.HasPrefix(id, "gid://shopify/") || like.notation == inHundredths {
		o.link = "?variant=" + url.QueryEscape(path.Base(clip(id)))
	}
	return o
}

// price follows the most telling key that leads to an amount.
func (m members) price(like candidate, level int) []candidate {
	like.currency = cmp.Or(m.currency(), like.currency)
	if m["currencyminorunit"].Int() == 2 {
		like.notation = inHundredths
	}
	if m["pricecurrency"].Exists() || m["value"].Exists() && m.currency() != "" && like.notation != inHundredths {
		like.notation = exact // Schema.org and GraphQL's money types count whole units.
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
		inner := like
		inner.evidence += " " + key
		if key == "centamount" && m["fractiondigits"].Raw != "0" || strings.HasSuffix(key, "cents") {
			inner.notation = inHundredths
		}
		if candidates := amountIn(value, inner, level); candidates != nil {
			return candidates
		}
	}
	return nil
}

func amountIn(value gjson.Result, c candidate, level int) []candidate {
	if value.IsArray() && !value.Get("1").Exists() {
		value = value.Get("0") // A longer list may be of tiers, currencies or sellers.
	}
	if value.IsObject() && level < maxPriceLevels {
		return membersOf(value).price(c, level+1)
	}
	// React's stream doubles a leading dollar, since a single one starts a reference.
	text := tidy(value.Str)
	if strings.HasPrefix(text, "$$") {
		text = text[1:]
	} else if reference, marked := strings.CutPrefix(text, "$"); marked && !hasCents(reference) {
		return nil
	}
	if value.Type == gjson.Number {
		text = clip(value.Raw)
	}
	if isZero(text) || len(text) > maxSuffixBytes*2 {
		return nil
	}
	c.amount = text
	switch isWhole := !strings.Contains(text, "."); {
	case !amount.IsPlain(text) && markIn(text) == "" && !hasCents(text):
		return nil
	case !amount.IsPlain(text):
		c.notation = forPeople
	case isWhole && c.notation == inHundredths:
		c.amount, c.notation = fromHundredths(text), exact
	case isWhole && c.notation != exact:
		c.notation = unscaled
	case value.Type == gjson.Number:
		c.notation = exact
	default:
		c.notation = forMachines
	}
	return []candidate{c}
}

func (m members) currency() string {
	value := m.first(stateCurrencyKeys...)
	if code := cmp.Or(value.Str, scalar(value, "code", "isoCode")); len(code) == len("EUR") && code == strings.ToUpper(code) && !strings.HasPrefix(code, "$") {
		return code
	}
	return ""
}

func (m members) stock() schemas.Stock {
	value := m.first(stockKeys...)
	return cmp.Or(stockIf(value), stockOf(value.Str))
}
