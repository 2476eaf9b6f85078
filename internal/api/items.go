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

// Item is a thing with a price, as the API shows it. What is not known yet is null.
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

func (s *server) routeItems() {
	route(s, describe("GET /v1/items/{id}", "get-item", "Show an item's latest price and check"), s.getItem)
	s.routeHistory()
}

func (s *server) getItem(ctx context.Context, who caller, in *Owned) (*reply[Item], error) {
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

// readableItem gives the id of an item that the request may see. An admin who acts for a user sees what they do.
func (s *server) readableItem(ctx context.Context, who caller, in Owned) (uint64, error) {
	user, id, err := s.resolve(ctx, who, "item", in)
	if err != nil {
		return 0, err
	}
	readable, err := s.mayRead(ctx, caller{User: user}, id)
	if err == nil && !readable {
		return 0, noSuchItem(in.ID)
	}
	return id, err
}

// mayRead keeps items to their watchers: prices are shared facts, but a link can be private.
func (s *server) mayRead(ctx context.Context, who caller, itemID uint64) (bool, error) {
	if who.GetAdmin() {
		return true, nil
	}
	watching, err := s.catalog.Watching(ctx, who.GetId(), itemID)
	return watching, redisServer.failed(err)
}

func noSuchItem(id string) error {
	return problem(http.StatusNotFound, "no item that you may read has the id %.40q: use the item_id of one of your watches", id)
}

// findItem names an item by its readings or, until one has a price, by its watches. It may give catalog.ErrNotFound.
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
	labels, offer := known.Item, known.Offer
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
