package reading

import (
	"strings"

	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/schemas"
)

// evidence is how a reading compares with the known product.
type evidence struct {
	gtin, sku agreement
	name      likeness
	// appendsWords is set if the name is the known name followed by more words, as an accessory's is.
	appendsWords bool
	// moved is set if the link ends at another address than before.
	moved bool
	// samePrice makes a mistake harmless, since it cannot cause an alert of a drop.
	samePrice bool
	// translated is set if the page is in another language than before.
	translated bool
	// becameListing is set if a page that was not a list of products is one now.
	becameListing bool
	// incidental is set if the labels need not belong to the price: a selector reads a page that is no product's.
	incidental bool
}

// gatherEvidence compares a page with the known product and its last offer.
func gatherEvidence(known *Identity, last *schemas.Offer, page *extract.Result) evidence {
	e := evidence{
		gtin:          agree(plainGTIN(known.GTIN), plainGTIN(page.GTIN)),
		sku:           agree(plainSKU(known.SKU), plainSKU(page.SKU)),
		name:          likenessTo(known.Title, page),
		appendsWords:  strings.HasPrefix(page.Title, known.Title+" "),
		moved:         known.hasMoved(page),
		samePrice:     isSamePrice(last.GetPrice(), page.Offer.GetPrice()),
		translated:    agree(known.Language, page.About.Language) == differ,
		becameListing: page.About.Kind == extract.ListingPage && known.Kind != extract.ListingPage,
		incidental:    page.Origin == extract.WatchSelector && known.Kind != extract.ProductPage,
	}
	// A page may give a variant's ids at one time and its product's at another.
	if known.isListedAtPrice(page) {
		e.gtin = match
	}
	return e
}

// isSameProduct goes from the strongest evidence to the weakest. In doubt it says no: the user is then notified that
// the product is gone, whereas a wrong yes would alert them to a drop that never happened.
func (e evidence) isSameProduct() bool {
	switch {
	case e.gtin == match:
		return true
	case e.sku == match:
		return e.gtin != differ || e.name != otherModel
	case e.incidental && !e.moved:
		return true
	case e.becameListing:
		return !e.moved && e.name >= sameName
	case e.name == otherModel:
		return false
	case e.gtin == differ:
		return e.isHarmlessVariant()
	case e.sku == differ:
		return e.name == sameName || e.isHarmlessVariant()
	case e.moved:
		keepsName := e.name == sameName || e.name == extended && !e.appendsWords
		return keepsName || e.samePrice && (e.translated || e.name >= related)
	}
	return e.name >= extended || e.translated || e.samePrice && e.name >= related
}

// isHarmlessVariant reports whether the page now opens on another colour or size at the same price.
func (e evidence) isHarmlessVariant() bool {
	return !e.moved && e.samePrice && e.name >= related
}

// isSameAcrossSources compares a page with a feed, whose skus and wording may differ for one product.
func (e evidence) isSameAcrossSources() bool {
	if e.sku == differ {
		e.sku = unknown
	}
	if e.name < extended && e.name != otherModel && !e.moved {
		e.name = extended
	}
	return e.isSameProduct()
}

func isSamePrice(a, b *schemas.Money) bool {
	return a != nil && a.GetMinor() == b.GetMinor() && a.GetCurrency() == b.GetCurrency()
}
