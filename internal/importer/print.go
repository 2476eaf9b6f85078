package importer

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/pricetide/pricetide/schemas"
)

// printedRow is a row in its plainest spelling.
type printedRow struct {
	ObservedAt  time.Time   `json:"observed_at"`
	Store       string      `json:"store"`
	SKU         string      `json:"sku,omitempty"`
	Title       string      `json:"title,omitempty"`
	Price       json.Number `json:"price"`
	Currency    string      `json:"currency"`
	URL         string      `json:"url,omitempty"`
	InStock     *bool       `json:"in_stock,omitempty"`
	Seller      string      `json:"seller,omitempty"`
	ListPrice   json.Number `json:"list_price,omitempty"`
	CouponPrice json.Number `json:"coupon_price,omitempty"`
	GTIN        string      `json:"gtin,omitempty"`
}

// Print writes the rows as they would be published, by item and time, as JSON Lines that can be imported.
func (im *Import) Print(ctx context.Context, w io.Writer) error {
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	if err := im.eachGoodRow(ctx, func(r row) error { return encoder.Encode(printable(r)) }, nil); err != nil {
		return err
	}
	return buffered.Flush()
}

func printable(r row) printedRow {
	item, offer := r.GetItem(), r.GetOffer()
	printed := printedRow{
		ObservedAt: time.UnixMilli(r.GetObservedAtMs()).UTC(),
		Store:      item.GetStore(), SKU: item.GetSku(), Title: item.GetTitle(), URL: item.GetUrl(), GTIN: item.GetGtin(),
		Price: decimal(offer.GetPrice()), Currency: offer.GetPrice().GetCurrency(), Seller: offer.GetSeller(),
		ListPrice: decimal(offer.GetListPrice()), CouponPrice: decimal(offer.GetCouponPrice()),
	}
	if offer.GetStock() != schemas.Stock_STOCK_UNSPECIFIED {
		printed.InStock = new(offer.Buyable())
	}
	return printed
}

func decimal(money *schemas.Money) json.Number {
	if money == nil {
		return ""
	}
	return json.Number(money.Decimal())
}
