package api

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/schemas"
)

// archiveTimeout keeps a slow ClickHouse from holding up a request that Redis has answered.
const archiveTimeout = time.Second

// withArchivedPrice adds the description and the last price from ClickHouse, for an item that has been idle for so
// long that the stages have dropped it. If ClickHouse cannot answer, the item stays without a price.
func (s *server) withArchivedPrice(ctx context.Context, id uint64, known latest.Item) latest.Item {
	if s.clickHouse == nil {
		return known
	}
	ctx, cancel := context.WithTimeout(ctx, archiveTimeout)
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
	known.Offer = last.Offer
	known.Since = last.ObservedAt
	return known
}
