package api

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/netguard"
	"github.com/pricetide/pricetide/internal/importer/rows"
	"github.com/pricetide/pricetide/internal/shop/link"
	"github.com/pricetide/pricetide/internal/shop/storerule"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

// Subject names the item of a new watch, in one of three ways.
type Subject struct {
	URL      string  `json:"url,omitempty" doc:"The product's page."`
	Selector string  `json:"selector,omitempty" doc:"With url: a CSS selector for the price, where the page is misread. It makes an item of its own."`
	ItemID   numeral `json:"item_id,omitempty" doc:"Instead of url: an item that was pushed or imported."`
	Store    string  `json:"store,omitempty" doc:"With sku, instead of url: an item that is pushed or imported with no link."`
	SKU      numeral `json:"sku,omitempty"`
}

// itemToWatch asks neither ClickHouse nor the store.
func (s *server) itemToWatch(ctx context.Context, who caller, subject Subject) (*schemas.Item, error) {
	byURL, byID, bySKU := subject.URL != "", subject.ItemID != "", subject.Store != "" || subject.SKU != ""
	switch {
	case subject.Selector != "" && !byURL:
		return nil, invalid("body.selector", "a selector reads a page: give url with it")
	case byURL && !byID && !bySKU:
		return s.itemByURL(subject.URL, subject.Selector)
	case byID && !byURL && !bySKU:
		return s.itemByID(ctx, who, subject.ItemID)
	case bySKU && !byURL && !byID:
		return itemBySKU(subject.Store, string(subject.SKU))
	}
	return nil, invalid("body.url", "give exactly one of url, item_id, or store with sku")
}

func (s *server) itemByURL(raw, selector string) (*schemas.Item, error) {
	parsed, err := link.Parse(raw)
	if err == nil {
		err = netguard.CheckURL(parsed.URL, s.allowPrivate)
	}
	if err != nil {
		return nil, invalid("body.url", "%v", err)
	}
	item := &schemas.Item{Id: parsed.ItemID, Store: parsed.Store, Url: parsed.URL, Selector: strings.TrimSpace(selector)}
	if item.GetSelector() == "" {
		return item, nil
	}
	if _, err := storerule.ParseSelector(item.GetSelector()); err != nil {
		return nil, invalid("body.selector", "%v", err)
	}
	// An id of its own keeps what the selector reads from those who watch the plain link.
	item.Id = ident.Derive("selection", ident.Format(parsed.ItemID), item.GetSelector())
	return item, nil
}

// itemByID never hands a link to someone who knows only its item's id.
func (s *server) itemByID(ctx context.Context, who caller, named numeral) (*schemas.Item, error) {
	id, err := named.id("body.item_id")
	if err != nil {
		return nil, err
	}
	readable, err := s.mayRead(ctx, who, id)
	if err != nil {
		return nil, err
	}
	item, _, err := s.findItem(ctx, id)
	switch {
	case errors.Is(err, catalog.ErrNotFound), item.GetUrl() != "" && !readable:
		return nil, invalid("body.item_id", "no item without a link has the id %d: give the url, or store with sku", id)
	case err != nil:
		return nil, err
	case item.GetFlight() != nil:
		return nil, invalid("body.item_id", "it is a flight: watch it with POST /v1/alerts")
	case item.GetUrl() != "":
		if err := netguard.CheckURL(item.GetUrl(), s.allowPrivate); err != nil {
			return nil, invalid("body.item_id", "the item's link cannot be polled: %v", err)
		}
	}
	return &schemas.Item{Id: id, Store: item.GetStore(), Sku: item.GetSku(), Url: item.GetUrl(), Selector: item.GetSelector()}, nil
}

// itemBySKU reads a row with no price, so that the item is the very one that a push or an import would name.
func itemBySKU(store, sku string) (*schemas.Item, error) {
	row := rows.Fields{rows.Store: store, rows.SKU: sku, rows.Status: enum.Name(schemas.Status_STATUS_UNCHANGED)}
	observation, fault := rows.Read(row, time.Now())
	if fault != nil {
		return nil, invalid("body."+fault.Field, "%s", fault.Problem)
	}
	return observation.GetItem(), nil
}
