package latest

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// Item is what is known of an item now.
type Item struct {
	// Item has the labels of the newest priced reading. It and Offer are nil until there is one.
	Item  *schemas.Item
	Offer *schemas.Offer
	Since time.Time
	// Confirmed is false for a first or imported price, which cannot alert.
	Confirmed bool
	// OwnCurrency is that of a target which names none. It is empty until a price is confirmed.
	OwnCurrency string

	// CheckedAt is zero until the first check.
	CheckedAt time.Time
	Status    schemas.Status
	Cause     string
}

// Items leaves out the items that have neither a price nor a check.
func (v View) Items(ctx context.Context, itemIDs []uint64) (map[uint64]Item, error) {
	var (
		reading errgroup.Group
		checks  map[uint64]*state.LastCheck
	)
	reading.Go(func() (err error) {
		checks, err = peekItems(ctx, v.p, v.tables.LastChecks, itemIDs)
		return err
	})
	standings, err := peekItems(ctx, v.p, v.tables.Prices, itemIDs)
	if err := cmp.Or(err, reading.Wait()); err != nil {
		return nil, err
	}
	items := make(map[uint64]Item, len(itemIDs))
	for _, id := range itemIDs {
		standing, seen := standings[id], checks[id]
		if standing == nil && seen == nil {
			continue
		}
		quote := standing.GetCurrent()
		items[id] = Item{
			Item: standing.GetItem(), Offer: quote.GetOffer(), Since: timeOf(quote.GetSinceMs()), Confirmed: quote.GetConfirmed(),
			OwnCurrency: standing.GetOwnCurrency(), CheckedAt: timeOf(seen.GetCheckedAtMs()), Status: seen.GetStatus(), Cause: seen.GetCause(),
		}
	}
	return items, nil
}

// Ref says where an item's standing is kept. A product is its own subject.
type Ref struct{ SubjectID, ItemID uint64 }

// RefOf gives the place of an item.
func RefOf(item *schemas.Item) Ref { return Ref{SubjectID: item.SubjectID(), ItemID: item.GetId()} }

// Prices gives the match stage's view of products and fares, with nil for those it does not know.
func (v View) Prices(ctx context.Context, refs []Ref) (map[Ref]*state.ItemPrice, error) {
	return peek(ctx, v.p, v.tables.Prices, refs, Ref.lookup)
}

// LastChecks gives dedup's view of products and fares, with nil for those it does not know.
func (v View) LastChecks(ctx context.Context, refs []Ref) (map[Ref]*state.LastCheck, error) {
	return peek(ctx, v.p, v.tables.LastChecks, refs, Ref.lookup)
}

func (r Ref) lookup() pipeline.Lookup {
	return pipeline.Lookup{Route: ident.Format(r.SubjectID), Key: ident.Pack(r.ItemID)}
}

// Boards gives the coming fares of routes, with nil for those that have none.
func (v View) Boards(ctx context.Context, routeIDs []uint64) (map[uint64]*state.Board, error) {
	return peekItems(ctx, v.p, v.tables.Boards, routeIDs)
}

// AlertLogs gives the drops that watches were told of, with nil for those told of none.
func (v View) AlertLogs(ctx context.Context, watches []*schemas.Watch) (map[*schemas.Watch]*state.AlertLog, error) {
	return peek(ctx, v.p, v.tables.AlertLogs, watches, func(watch *schemas.Watch) pipeline.Lookup {
		return pipeline.Lookup{Route: ident.Format(watch.GetItem().SubjectID()), Key: AlertLogKey(watch.GetId(), schemas.AlertKind_ALERT_KIND_PRICE_DROP)}
	})
}

func peekItems[V proto.Message](ctx context.Context, p *pipeline.Pipeline, table pipeline.Table[V], itemIDs []uint64) (map[uint64]V, error) {
	return peek(ctx, p, table, itemIDs, func(id uint64) pipeline.Lookup {
		return pipeline.Lookup{Route: ident.Format(id), Key: ident.Pack(id)}
	})
}

// peek reads each distinct key once.
func peek[K comparable, V proto.Message](
	ctx context.Context, p *pipeline.Pipeline, table pipeline.Table[V], keys []K, lookup func(K) pipeline.Lookup,
) (map[K]V, error) {
	indexes := map[K]int{}
	var lookups []pipeline.Lookup
	for _, key := range keys {
		if _, asked := indexes[key]; !asked {
			indexes[key] = len(lookups)
			lookups = append(lookups, lookup(key))
		}
	}
	values, err := table.Peek(ctx, p, lookups)
	if err != nil {
		return nil, err
	}
	byKey := make(map[K]V, len(indexes))
	for key, index := range indexes {
		byKey[key] = values[index]
	}
	return byKey, nil
}

func timeOf(unixMs int64) time.Time {
	if unixMs == 0 {
		return time.Time{}
	}
	return time.UnixMilli(unixMs).UTC()
}
