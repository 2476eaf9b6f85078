package extract

import (
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// fromPlatform reads the JSON that shop platforms put in their product pages.
func fromPlatform(doc *document) ([]*product, error) {
	products := shopifyProducts(doc)
	for _, carrier := range doc.clues.carriers[:min(len(doc.clues.carriers), maxEmbedded)] {
		data := leadingObject(carrier.Val)
		switch {
		case carrier.Key == "data-product_variations" && len(products) == 0: // Later forms sell other products.
			products = append(products, wooCommerceProduct(data))
		case data.Get("price_amount").Exists():
			products = append(products, &product{
				labels: labels{title: scalar(data, "name"), sku: scalar(data, "reference")},
				offers: soleOffer(data, "PrestaShop", "price_amount"),
			})
		}
	}
	for data := range doc.embeddedAfter("var BCData") {
		price := data.Get("product_attributes.price")
		if offers := soleOffer(price, "BigCommerce", "with_tax.value", "without_tax.value"); offers != nil && !price.Get("price_range").Exists() {
			offers[0].stock = stockIf(data.Get("product_attributes.instock"))
			products = append(products, &product{isPage: true, offers: offers})
		}
	}
	for data := range doc.embeddedAfter(`"priceConfig":`) {
		if offers := soleOffer(data, "Magento", "prices.finalPrice.amount"); offers != nil {
			return append(products, &product{isPage: true, offers: offers}), nil // Later ones price options and other products.
		}
	}
	for data := range doc.embeddedAfter("SQUARESPACE_CONTEXT =") {
		products = append(products, squarespaceProduct(data))
	}
	return products, nil
}

// soleOffer takes its price from the first path that has one.
func soleOffer(data gjson.Result, platform string, paths ...string) []*offer {
	for _, path := range paths {
		if found := stated(data, path, candidate{origin: Platform, evidence: platform}); found != nil {
			return []*offer{{candidates: found}}
		}
	}
	return nil
}

// shopifyProducts prefers the theme's JSON, which knows stock and former prices, to the analytics' that every shop has.
func shopifyProducts(doc *document) (products []*product) {
	var currency string
	for active := range doc.embeddedAfter("Shopify.currency =") {
		currency = scalar(active, "active")
	}
	for _, script := range doc.clues.scripts {
		text := strings.TrimSpace(script.FirstChild.Data)
		if len(products) < maxEmbedded && strings.HasPrefix(text, `{"id":`) && strings.Contains(text, `"compare_at_price"`) {
			data := leadingObject(text)
			if handle := scalar(data, "handle"); handle != "" && strings.HasSuffix(pathOf(doc.link), "/"+handle) {
				products = append(products, shopifyProduct(data, currency))
			}
		}
	}
	if len(products) > 0 {
		return products[:1]
	}
	for meta := range doc.embeddedAfter("var meta =") {
		if data := meta.Get("product"); data.Get("variants").IsArray() {
			return []*product{shopifyProduct(data, currency)}
		}
	}
	return nil
}

func shopifyProduct(data gjson.Result, currency string) *product {
	p := &product{isPage: true, labels: labels{title: scalar(data, "title")}}
	for _, variant := range elements(data.Get("variants")) {
		candidates := slices.Concat(
			stated(variant, "price", candidate{origin: Platform, evidence: "Shopify", currency: currency}),
			stated(variant, "compare_at_price", candidate{origin: Platform, evidence: "Shopify", currency: currency, role: roleList}),
		)
		for i, c := range candidates {
			// Shopify counts in hundredths, even of the yen.
			if c.notation == exact && !strings.Contains(c.amount, ".") {
				candidates[i].amount = fromHundredths(c.amount)
			}
		}
		p.offers = append(p.offers, &offer{
			labels: labels{sku: scalar(variant, "sku"), gtin: scalar(variant, "barcode")},
			link:   "?variant=" + url.QueryEscape(scalar(variant, "id")),
			stock:  stockIf(variant.Get("available")), candidates: candidates,
		})
	}
	return p
}

func squarespaceProduct(data gjson.Result) *product {
	p := &product{isPage: true}
	for _, variant := range elements(data.Get("product.variants")) {
		field := "price"
		if variant.Get("onSale").Bool() {
			field = "salePrice"
		}
		like := candidate{origin: Platform, evidence: "Squarespace", currency: scalar(variant, field+".currencyCode")}
		p.offers = append(p.offers, &offer{labels: labels{sku: scalar(variant, "sku")}, candidates: stated(variant, field+".decimalValue", like)})
	}
	return p
}

func wooCommerceProduct(variations gjson.Result) *product {
	p := &product{isPage: true}
	for _, variation := range elements(variations) {
		choice := url.Values{"variation_id": {scalar(variation, "variation_id")}}
		for name, option := range variation.Get("attributes").Map() {
			if option.Str != "" { // An empty one stands for any.
				choice.Set(name, option.Str)
			}
		}
		p.offers = append(p.offers, &offer{
			labels: labels{sku: scalar(variation, "sku")}, link: "?" + choice.Encode(), stock: stockIf(variation.Get("is_in_stock")),
			candidates: slices.Concat(
				stated(variation, "display_price", candidate{origin: Platform, evidence: "WooCommerce"}),
				stated(variation, "display_regular_price", candidate{origin: Platform, evidence: "WooCommerce", role: roleList}),
			),
		})
	}
	return p
}
