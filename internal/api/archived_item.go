package api

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/schemas"
)

// archiveWait keeps a slow ClickHouse from holding up a request that Redis has answered.
const archiveWait = time.Second

// withArchivedPrice adds, from history, the labels and last price of an item that the stages have forgotten.
// If ClickHouse cannot answer, the item stays as it is: without a price.
func (s *server) withArchivedPrice(ctx context.Context, id uint64, known latest.Item) latest.Item {
	if s.clickHouse == nil {
		return known
	}
	ctx, cancel := context.WithTimeout(ctx, archiveWait)
	defer cancel()
	now := time.Now()
	items, err := s.clickHouse.Items(ctx, []uint64{id})
	item, found := items[id]
	if err != nil || !found || !latest.IsIdle(item.SeenAt.UnixMilli(), now) {
		return known
	}
	last, err := s.clickHouse.ChangeBefore(ctx, id, now)
	if err != nil || last == nil {
		return known
	}
	known.Item = &schemas.Item{Id: id, Store: item.Store, Sku: item.SKU, Url: item.URL, Title: item.Title}
	known.Offer, known.Since = last.Offer, last.ObservedAt
	return known
}
