package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/schemas"
)

// Item is a product or a fare, as the API shows it. What is not known yet is null.
type Item struct {
	ItemID       string     `json:"item_id"`
	Store        string     `json:"store"`
	SKU          *string    `json:"sku"`
	URL          *string    `json:"url"`
	Selector     *string    `json:"selector" doc:"Set if the price is read where a watch says."`
	Title        *string    `json:"title"`
	GTIN         *string    `json:"gtin"`
	ImageURL     *string    `json:"image_url"`
	CurrentPrice amount     `json:"current_price"`
	Currency     *string    `json:"currency" doc:"Of current_price."`
	ListPrice    amount     `json:"list_price" doc:"The former or recommended price, as the store shows it."`
	CouponPrice  amount     `json:"coupon_price" doc:"Needs a coupon, card or membership, and never alerts."`
	InStock      *bool      `json:"in_stock"`
	Seller       *string    `json:"seller"`
	PriceSince   *time.Time `json:"price_since"`
	Confirmed    bool       `json:"confirmed" doc:"False for a first or imported price, which cannot alert yet."`
	CheckedAt    *time.Time `json:"checked_at"`
	CheckStatus  *string    `json:"check_status" doc:"How the last check ended: priced, unchanged, no_price, blocked, disallowed, gone, ambiguous or error."`
	CheckCause   *string    `json:"check_cause" doc:"Why the last check failed."`
}

func (s *server) registerItems() {
	register(s, s.getItem,
		newOperation("GET /v1/items/{id}", "get-item", "Show an item's latest price and check"))
}

func (s *server) getItem(ctx context.Context, who caller, in *Resource) (*reply[Item], error) {
	id, err := s.readableItem(ctx, who, *in)
	if err != nil {
		return nil, err
	}
	item, known, err := s.findItem(ctx, id)
	if errors.Is(err, catalog.ErrNotFound) {
		return nil, noSuchItem(in.ID)
	}
	if err != nil {
		return nil, err
	}
	return &reply[Item]{itemOf(item, known)}, nil
}

// readableItem returns the id of the item that a request names, if its user may read the item.
// An admin who acts for a user may read only what that user may.
func (s *server) readableItem(ctx context.Context, who caller, in Resource) (uint64, error) {
	user, id, err := s.ownerAndID(ctx, who, "item", in)
	if err != nil {
		return 0, err
	}
	readable, err := s.mayRead(ctx, caller{User: user}, id)
	if err == nil && !readable {
		return 0, noSuchItem(in.ID)
	}
	return id, err
}

// mayRead reports whether the caller is an admin or watches the item. Prices are not secret, but a link can be.
func (s *server) mayRead(ctx context.Context, who caller, itemID uint64) (bool, error) {
	if who.GetAdmin() {
		return true, nil
	}
	watching, err := s.catalog.Watching(ctx, who.GetId(), itemID)
	return watching, redisServer.failed(err)
}

func noSuchItem(id string) error {
	const format = "no item that you may read has the id %.40q: use the item_id of one of your watches"
	return problem(http.StatusNotFound, format, id)
}

// findItem returns an item and what is known of its price. It describes the item by its readings or, while it has
// none, by its watches. If it has neither, the error is catalog.ErrNotFound.
func (s *server) findItem(ctx context.Context, id uint64) (*schemas.Item, latest.Item, error) {
	all, err := s.latest.Items(ctx, []uint64{id})
	if err != nil {
		return nil, latest.Item{}, redisServer.failed(err)
	}
	known := all[id]
	if known.Item == nil {
		known = s.withArchivedPrice(ctx, id, known)
	}
	if known.Item != nil {
		return known.Item, known, nil
	}
	item, err := s.catalog.WatchedItem(ctx, id)
	if errors.Is(err, catalog.ErrNotFound) {
		return nil, known, err
	}
	return item, known, redisServer.failed(err)
}

func itemOf(item *schemas.Item, known latest.Item) Item {
	labels := known.Item
	offer := known.Offer
	return Item{
		ItemID:       ident.Format(item.GetId()),
		Store:        cmp.Or(labels.GetStore(), item.GetStore()),
		SKU:          textOrNull(cmp.Or(labels.GetSku(), item.GetSku())),
		URL:          textOrNull(item.GetUrl()),
		Selector:     textOrNull(item.GetSelector()),
		Title:        textOrNull(labels.GetTitle()),
		GTIN:         textOrNull(labels.GetGtin()),
		ImageURL:     textOrNull(labels.GetImageUrl()),
		CurrentPrice: amountOf(offer.GetPrice()),
		Currency:     textOrNull(offer.GetPrice().GetCurrency()),
		ListPrice:    amountOf(offer.GetListPrice()),
		CouponPrice:  amountOf(offer.GetCouponPrice()),
		InStock:      inStock(offer.GetStock()),
		Seller:       textOrNull(offer.GetSeller()),
		PriceSince:   timeOrNull(known.Since),
		Confirmed:    known.Confirmed,
		CheckedAt:    timeOrNull(known.CheckedAt),
		CheckStatus:  textOrNull(string(nameOf(known.Status))),
		CheckCause:   textOrNull(known.Cause),
	}
}
