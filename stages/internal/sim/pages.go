package sim

import (
	"fmt"

	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/schemas"
)

const (
	currency        = "USD"
	foreignCurrency = "EUR"
)

// sellers begins with the shop itself.
var sellers = [...]string{"", "Seller A", "Seller B", "Seller C"}

// page is what a check reads. Only the scorer may look at why it is wrong.
type page struct {
	offer
	glitch   *glitch
	breakage *breakage
	// swap is what the link leads to instead of the product.
	swap *swap
	// isConverted is set if the shop shows the price in another currency.
	isConverted bool
	// isMoved is set if the product has a new title and address.
	isMoved bool
}

func (p page) isTrue() bool { return p.glitch == nil && p.breakage == nil && p.swap == nil }

// pageAt gives what a check of a product reads at a time.
func (w *world) pageAt(id int, at moment) page {
	p := &w.products[id]
	shown := page{offer: p.truthAt(at)}
	for i := range p.glitches {
		if g := &p.glitches[i]; g.has(at) && g.price != shown.price {
			shown.price = g.price
			shown.glitch = g
		}
	}
	p.pageEvents.alter(&shown, at)
	if shown.swap != nil {
		return shown
	}
	for i := range p.shop.breakages {
		if b := &p.shop.breakages[i]; b.has(at) && b.affects(id) {
			before := shown.offer
			b.misread(&shown.offer)
			if shown.offer != before {
				shown.breakage = b
			}
		}
	}
	return shown
}

// result gives a product's page as the extractor would. Only the products with even ids show a SKU.
func (p page) result(id int) extract.Result {
	const site = "https://shop.example/"
	result := extract.Result{
		Status: schemas.Status_STATUS_PRICED,
		Title:  fmt.Sprint("Acme Kettle ", id),
		SKU:    fmt.Sprint("K-", id),
		About:  extract.About{Kind: extract.ProductPage},
	}
	switch {
	case p.swap == nil && p.isMoved:
		result.Title = "New! " + result.Title + ", stainless steel"
		result.About.Landing = site + "kitchen/kettle"
	case p.swap == nil:
	case p.swap.kind == deadLink:
		return extract.Result{Status: schemas.Status_STATUS_GONE}
	case p.swap.kind == successorInPlace:
		result.Title = fmt.Sprint("Acme Kettle ", id+1)
		result.SKU = fmt.Sprint("K-", id+1)
	case p.swap.kind == otherProduct:
		result.Title = "Acme Toaster"
		result.SKU = "T-1"
		result.About.Landing = site + "toaster"
	case p.swap.kind == category:
		result.Title = "Kettles"
		result.SKU = ""
		result.About = extract.About{Kind: extract.ListingPage, Landing: site + "kettles"}
	default:
		result.Title = "Welcome"
		result.SKU = ""
		result.About = extract.About{Landing: site}
	}
	if id%2 != 0 {
		result.SKU = ""
	}
	if p.price == 0 {
		result.Status = schemas.Status_STATUS_NO_PRICE
	} else {
		result.Offer = p.event()
	}
	return result
}

// event gives an offer as the rules take it.
func (o offer) event() *schemas.Offer {
	event := &schemas.Offer{
		Price:  &schemas.Money{Minor: o.price, Currency: currency},
		Stock:  schemas.Stock_STOCK_IN,
		Seller: sellers[o.seller],
	}
	if o.foreign {
		event.Price.Currency = foreignCurrency
	}
	if o.soldOut {
		event.Stock = schemas.Stock_STOCK_OUT
	}
	if o.list > o.price {
		event.ListPrice = &schemas.Money{Minor: o.list, Currency: event.GetPrice().GetCurrency()}
	}
	return event
}
