package reading

import (
	"slices"

	"github.com/pricetide/pricetide/internal/extract"
	"github.com/pricetide/pricetide/schemas"
)

// keepVariant stays with the known variant when a page comes to open on one with another price.
// The difference between the two is no change of price.
func keepVariant(known *Identity, page extract.Result) extract.Result {
	if known == nil || page.Offer == nil || page.SKU == known.SKU && page.GTIN == known.GTIN {
		return page
	}
	variants := page.About.Variants
	hasPagesPrice := func(v extract.Variant) bool { return known.isVariant(v) && isSamePrice(v.Price, page.Offer.GetPrice()) }
	at := slices.IndexFunc(variants, known.isVariant)
	if at < 0 || slices.ContainsFunc(variants, hasPagesPrice) {
		return page
	}
	own := variants[at]
	page.Offer = &schemas.Offer{Price: own.Price, Stock: own.Stock, Seller: page.Offer.GetSeller()}
	page.Stock = own.Stock
	page.Title, page.SKU, page.GTIN, page.ImageURL = known.Title, known.SKU, known.GTIN, ""
	return page
}

func (known *Identity) isVariant(v extract.Variant) bool {
	if gtin := agree(plainGTIN(known.GTIN), plainGTIN(v.GTIN)); gtin != unknown {
		return gtin == match
	}
	return agree(plainSKU(known.SKU), plainSKU(v.SKU)) == match
}
