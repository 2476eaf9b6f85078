package extract

import (
	"slices"
	"strings"

	"github.com/pricetide/pricetide/internal/shop/link"
	"github.com/pricetide/pricetide/schemas"
)

// Kind is what a page declares itself to be.
type Kind string

// The kinds. A page that declares nothing has the empty one.
const (
	ProductPage Kind = "product"
	// ListingPage is a category or the results of a search.
	ListingPage Kind = "listing"
)

// About is what distinguishes one product's page from another's, beside its title and ids.
type About struct {
	Kind Kind
	// Landing is the address at which the link's redirects ended. It is empty if they led to no other.
	Landing string
	// Language is the page's, without a region.
	Language string
	// Names are what the page calls itself in its heading and its title.
	Names []string
	// Variants are those that the source of the price lists, if it lists several.
	Variants []Variant
}

// Variant is one size, colour or model of a page's product.
type Variant struct {
	SKU, GTIN string
	Price     *schemas.Money
	Stock     schemas.Stock
}

// landing returns the address at which the redirects ended, or "" if that is the requested page.
func (p Page) landing() string {
	if p.Requested == "" || p.Requested == p.URL || link.SamePage(p.Requested, p.URL) {
		return ""
	}
	return p.URL
}

// maxLanguageBytes is the length of the longest language codes, such as "fil".
const maxLanguageBytes = 3

// about describes the page. Own has the page's own products, by source.
func (s subject) about(own [][]*product) About {
	language, _, _ := strings.Cut(strings.ReplaceAll(s.doc.language, "_", "-"), "-")
	names := []string{s.doc.heading, s.doc.title, s.doc.metaValue("og:title")}
	return About{
		Kind:     s.kind(slices.Concat(own...)),
		Language: strings.ToLower(firstBytes(language, maxLanguageBytes)),
		Names:    slices.DeleteFunc(names, func(name string) bool { return name == "" }),
	}
}

// kind returns what the page is, given the products that fit it best.
func (s subject) kind(own []*product) Kind {
	named := slices.DeleteFunc(own, func(p *product) bool { return p.isPage || p.title == "" })
	switch {
	case slices.ContainsFunc(named, func(p *product) bool { return s.fit(p) > 0 }):
		return ProductPage
	case s.doc.declaresListing():
		return ListingPage
	case len(named) == 1:
		return ProductPage
	}
	return ""
}

// declaresListing reports whether the markup calls the page a category or search results. An ItemList does not
// count, since product pages put their recommendations in one.
func (d *document) declaresListing() bool {
	roots := slices.Clone(d.microdata.roots)
	graph := jsonGraph{byID: map[string]*thing{}}
	for _, script := range d.jsonLD {
		if !strings.Contains(script, "CollectionPage") && !strings.Contains(script, "SearchResultsPage") {
			continue
		}
		for _, root := range graph.read(script) {
			roots = append(roots, root)
			for _, node := range root.values("@graph") {
				roots = append(roots, node.thing)
			}
		}
	}
	isListing := func(t *thing) bool { return t != nil && t.is("collectionpage", "searchresultspage") }
	return slices.ContainsFunc(roots, isListing)
}

// variantsBeside lists the variants of the product that a chosen offer belongs to, unless the link names one.
func (s subject) variantsBeside(chosen *offer, own [][]*product, parser *priceParser) (variants []Variant) {
	products := slices.Concat(own...)
	at := slices.IndexFunc(products, func(p *product) bool { return slices.Contains(p.offers, chosen) })
	if at < 0 || len(products[at].offers) < 2 || s.namesVariant() {
		return nil
	}
	for _, o := range products[at].offers {
		first := slices.IndexFunc(o.prices, func(c rawPrice) bool { return c.role == rolePrice })
		if first < 0 || o.used || o.bulk || o.sku+o.gtin == "" || len(variants) == maxVariants {
			continue
		}
		if asked, err := parser.parse(o.prices[first]); err == nil {
			variants = append(variants, Variant{SKU: o.sku, GTIN: o.gtin, Price: asked.money(), Stock: o.stock})
		}
	}
	return variants
}
