package reading

import (
	"slices"

	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/schemas"
)

// keepVariant returns the page with the known variant's price if the page now opens on a variant with another price.
// The difference between two variants is no change of price.
func keepVariant(known *Identity, page extract.Result) extract.Result {
	if known == nil || page.Offer == nil || page.SKU == known.SKU && page.GTIN == known.GTIN {
		return page
	}
	if page.Origin == extract.StoreRule || page.Origin == extract.WatchSelector {
		return page // The variants' prices are from another source.
	}
	at := slices.IndexFunc(page.About.Variants, known.isVariant)
	if at < 0 || known.isListedAtPrice(&page) {
		return page
	}
	own := page.About.Variants[at]
	page.Offer = &schemas.Offer{Price: own.Price, Stock: own.Stock, Seller: page.Offer.GetSeller()}
	page.Stock = own.Stock
	page.Title = known.Title
	page.SKU, page.GTIN = known.SKU, known.GTIN
	page.ImageURL = "" // It shows the other variant.
	return page
}

// isListedAtPrice reports whether the known product is one of a page's variants, and has the page's price.
func (known *Identity) isListedAtPrice(page *extract.Result) bool {
	return slices.ContainsFunc(page.About.Variants, func(v extract.Variant) bool {
		return isSamePrice(v.Price, page.Offer.GetPrice()) && known.isVariant(v)
	})
}

func (known *Identity) isVariant(v extract.Variant) bool {
	if gtin := agree(plainGTIN(known.GTIN), plainGTIN(v.GTIN)); gtin != unknown {
		return gtin == match
	}
	return agree(plainSKU(known.SKU), plainSKU(v.SKU)) == match
}
