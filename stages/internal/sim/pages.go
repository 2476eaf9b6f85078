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

var sellers = [...]string{"", "Seller A", "Seller B", "Seller C"}

// result gives a product's page as the extractor would. Every other product's page has a sku.
func (p page) result(id int) extract.Result {
	const elsewhere = "https://shop.example/"
	result := extract.Result{Status: schemas.Status_STATUS_PRICED, Title: fmt.Sprint("Acme Kettle ", id), About: extract.About{Kind: extract.ProductPage}}
	sku := fmt.Sprint("K-", id)
	switch {
	case p.swap == nil && p.isMoved:
		result.Title, result.About.Landing = "New! "+result.Title+", stainless steel", elsewhere+"kitchen/kettle"
	case p.swap == nil:
	case p.swap.kind == deadLink:
		return extract.Result{Status: schemas.Status_STATUS_GONE}
	case p.swap.kind == successorInPlace:
		result.Title, sku = fmt.Sprint("Acme Kettle ", id+1), fmt.Sprint("K-", id+1)
	case p.swap.kind == otherProduct:
		result.Title, result.About.Landing, sku = "Acme Toaster", elsewhere+"toaster", "T-1"
	case p.swap.kind == category:
		result.Title, result.About, sku = "Kettles", extract.About{Kind: extract.ListingPage, Landing: elsewhere + "kettles"}, ""
	default:
		result.Title, result.About, sku = "Welcome", extract.About{Landing: elsewhere}, ""
	}
	if id%2 == 0 {
		result.SKU = sku
	}
	if p.price == 0 {
		result.Status = schemas.Status_STATUS_NO_PRICE
	} else {
		result.Offer = p.event()
	}
	return result
}

func (o offer) event() *schemas.Offer {
	event := &schemas.Offer{Price: &schemas.Money{Minor: o.price, Currency: currency}, Stock: schemas.Stock_STOCK_IN, Seller: sellers[o.seller]}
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
