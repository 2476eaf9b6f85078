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
	attrs := doc.rawParts.productJSON
	for _, attr := range attrs[:min(len(attrs), maxEmbedded)] {
		data := leadingObject(attr.Val)
		switch {
		case attr.Key == "data-product_variations" && len(products) == 0: // Later forms sell other products.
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
		offers := soleOffer(price, "BigCommerce", "with_tax.value", "without_tax.value")
		if offers != nil && !price.Get("price_range").Exists() {
			offers[0].stock = stockIf(data.Get("product_attributes.instock"))
			products = append(products, &product{isPage: true, offers: offers})
		}
	}
	for data := range doc.embeddedAfter(`"priceConfig":`) {
		if offers := soleOffer(data, "Magento", "prices.finalPrice.amount"); offers != nil {
			// Later configurations price options and other products.
			return append(products, &product{isPage: true, offers: offers}), nil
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
		if found := priceAtPath(data, path, rawPrice{origin: Platform, property: platform}); found != nil {
			return []*offer{{prices: found}}
		}
	}
	return nil
}

// shopifyProducts returns the page's product from the theme's JSON, which has stock and former prices, or else from
// the analytics data that every Shopify shop has.
func shopifyProducts(doc *document) []*product {
	var currency string
	for active := range doc.embeddedAfter("Shopify.currency =") {
		currency = scalar(active, "active")
	}
	for _, script := range doc.rawParts.scripts {
		text := strings.TrimSpace(script.FirstChild.Data)
		if !strings.HasPrefix(text, `{"id":`) || !strings.Contains(text, `"compare_at_price"`) {
			continue
		}
		data := leadingObject(text)
		if handle := scalar(data, "handle"); handle != "" && strings.HasSuffix(pathOf(doc.link), "/"+handle) {
			return []*product{shopifyProduct(data, currency)}
		}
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
	current := rawPrice{origin: Platform, property: "Shopify", currency: currency}
	for _, variant := range elements(data.Get("variants")) {
		prices := currentAndList(variant, "price", "compare_at_price", current)
		for i, raw := range prices {
			// Shopify counts in hundredths, even of the yen.
			if raw.notation == exact && !strings.Contains(raw.amount, ".") {
				prices[i].amount = shiftPoint(raw.amount, centsDigits)
			}
		}
		p.offers = append(p.offers, &offer{
			labels: labels{sku: scalar(variant, "sku"), gtin: scalar(variant, "barcode")},
			link:   "?variant=" + url.QueryEscape(scalar(variant, "id")),
			stock:  stockIf(variant.Get("available")),
			prices: prices,
		})
	}
	return p
}

// currentAndList returns a variant's price and its list price, as far as it has them.
func currentAndList(variant gjson.Result, currentPath, listPath string, template rawPrice) []rawPrice {
	list := template
	list.role = roleList
	return slices.Concat(priceAtPath(variant, currentPath, template), priceAtPath(variant, listPath, list))
}

func squarespaceProduct(data gjson.Result) *product {
	p := &product{isPage: true}
	for _, variant := range elements(data.Get("product.variants")) {
		field := "price"
		if variant.Get("onSale").Bool() {
			field = "salePrice"
		}
		currency := scalar(variant, field+".currencyCode")
		template := rawPrice{origin: Platform, property: "Squarespace", currency: currency}
		p.offers = append(p.offers, &offer{
			labels: labels{sku: scalar(variant, "sku")},
			prices: priceAtPath(variant, field+".decimalValue", template),
		})
	}
	return p
}

func wooCommerceProduct(variations gjson.Result) *product {
	p := &product{isPage: true}
	template := rawPrice{origin: Platform, property: "WooCommerce"}
	for _, variation := range elements(variations) {
		query := url.Values{"variation_id": {scalar(variation, "variation_id")}}
		for name, option := range variation.Get("attributes").Map() {
			if option.Str != "" { // An empty option means any.
				query.Set(name, option.Str)
			}
		}
		p.offers = append(p.offers, &offer{
			labels: labels{sku: scalar(variation, "sku")},
			link:   "?" + query.Encode(),
			stock:  stockIf(variation.Get("is_in_stock")),
			prices: currentAndList(variation, "display_price", "display_regular_price", template),
		})
	}
	return p
}
