package reading

import (
	"cmp"
	"strings"

	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/schemas"
)

// Identity is what is known of the product that an item stands for. Its fields are those of an extract.Result.
type Identity struct {
	Title    string       `json:"title,omitempty"`
	SKU      string       `json:"sku,omitempty"`
	GTIN     string       `json:"gtin,omitempty"`
	Kind     extract.Kind `json:"kind,omitempty"`
	Landing  string       `json:"landing,omitempty"`
	Language string       `json:"language,omitempty"`
}

// updated takes in a reading of the same product. It keeps the labels that the reading lacks. The receiver may be nil.
func (known *Identity) updated(page *extract.Result) *Identity {
	var old Identity
	if known != nil {
		old = *known
	}
	next := Identity{
		Title: cmp.Or(page.Title, old.Title), SKU: cmp.Or(page.SKU, old.SKU), GTIN: cmp.Or(page.GTIN, old.GTIN),
		Kind: page.About.Kind, Landing: page.About.Landing, Language: page.About.Language,
	}
	if known != nil && next == old {
		return known
	}
	return new(next)
}

// hasMoved reports whether the link ends at another address than before. The receiver may be nil.
func (known *Identity) hasMoved(page *extract.Result) bool {
	if known == nil {
		return page.About.Landing != ""
	}
	return !isSameAddress(known.Landing, page.About.Landing)
}

// isRepeatedBy is the common case, which must be cheap.
func (known *Identity) isRepeatedBy(page *extract.Result) bool {
	return page.Title == known.Title && page.About.Kind == known.Kind &&
		(page.SKU == known.SKU || page.SKU == "") && (page.GTIN == known.GTIN || page.GTIN == "")
}

func (m Memo) isOwnPage(page *extract.Result) bool {
	switch {
	case m.Page != nil:
		return m.Page.isRepeatedBy(page) || weigh(m.Page, m.Offer, page).isSameProduct()
	case m.Feed != nil:
		return weigh(m.Feed, m.Offer, page).isSameAcrossSources()
	}
	// With nothing to compare, only a redirect to a list gives a withdrawn product away.
	return page.About.Kind != extract.ListingPage || page.About.Landing == "" || page.Origin == extract.WatchSelector
}

func (m Memo) isOwnEntry(entry *extract.Result) bool {
	switch {
	case m.Feed != nil:
		return m.Feed.isRepeatedBy(entry) || weigh(m.Feed, m.Offer, entry).isSameProduct()
	case m.Page != nil:
		signs := weigh(m.Page, m.Offer, entry)
		signs.moved = false // A feed knows nothing of redirects.
		return signs.isSameAcrossSources()
	}
	return true
}

// evidence is how a reading compares with the known product.
type evidence struct {
	gtin, sku agreement
	name      likeness
	// runsOn is set if the name goes straight on from the known one, as an accessory's does.
	runsOn bool
	// moved is set if the link ends at another address than before.
	moved bool
	// samePrice makes a mistake harmless, since no drop could be told.
	samePrice  bool
	translated bool
	// becameListing is set if a page that was not a list of products is one now.
	becameListing bool
	// incidental is set if the labels need not be about the price, as when a selector reads a page that is no product's.
	incidental bool
}

func weigh(known *Identity, last *schemas.Offer, page *extract.Result) evidence {
	e := evidence{
		gtin:          agree(plainGTIN(known.GTIN), plainGTIN(page.GTIN)),
		sku:           agree(plainSKU(known.SKU), plainSKU(page.SKU)),
		name:          likenessTo(known.Title, page),
		runsOn:        strings.HasPrefix(page.Title, known.Title+" "),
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

// isSameProduct goes from the strongest evidence to the weakest. In doubt it says no: the user is
// then told that the product is gone, whereas a wrong yes would tell of a drop that never was.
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
		return e.name == sameName || e.name == extended && !e.runsOn || e.samePrice && (e.translated || e.name >= related)
	}
	return e.name >= extended || e.translated || e.samePrice && e.name >= related
}

// isHarmlessVariant is true if the page has come to open on another colour or size at the same price.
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
