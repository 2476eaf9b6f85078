package extract

import "github.com/pricetide/pricetide/schemas"

// Kind is what a page declares itself to be.
type Kind string

// The kinds. A page that declares nothing has the empty one.
const (
	ProductPage Kind = "product"
	// ListingPage is a category or the results of a search.
	ListingPage Kind = "listing"
)

// About is what, beside its labels, tells one product's page from another's.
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
