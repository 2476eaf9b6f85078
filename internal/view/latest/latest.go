// Package latest is the latest-price cache. It has no copy of its own: it reads
// the state of the stages that decide, so it can never disagree with them.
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

// Read leaves out the items that have neither a price nor a check.
func Read(ctx context.Context, p *pipeline.Pipeline, itemIDs []uint64) (map[uint64]Item, error) {
	var (
		reading errgroup.Group
		checks  map[uint64]*state.Seen
	)
	reading.Go(func() (err error) {
		checks, err = peekItems(ctx, p, Seen, itemIDs)
		return err
	})
	standings, err := peekItems(ctx, p, Standings, itemIDs)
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

// ReadStandings gives the match stage's view of products and fares, with nil for those it does not know.
func ReadStandings(ctx context.Context, p *pipeline.Pipeline, refs []Ref) (map[Ref]*state.Standing, error) {
	return peek(ctx, p, Standings, refs, Ref.lookup)
}

// ReadChecks gives dedup's view of products and fares, with nil for those it does not know.
func ReadChecks(ctx context.Context, p *pipeline.Pipeline, refs []Ref) (map[Ref]*state.Seen, error) {
	return peek(ctx, p, Seen, refs, Ref.lookup)
}

func (r Ref) lookup() pipeline.Lookup {
	return pipeline.Lookup{Route: ident.Format(r.SubjectID), Key: ident.Pack(r.ItemID)}
}

// ReadBoards gives the coming fares of routes, with nil for those that have none.
func ReadBoards(ctx context.Context, p *pipeline.Pipeline, routeIDs []uint64) (map[uint64]*state.Board, error) {
	return peekItems(ctx, p, Boards, routeIDs)
}

// ReadTold gives the drops that watches were told of, with nil for those told of none.
func ReadTold(ctx context.Context, p *pipeline.Pipeline, watches []*schemas.Watch) (map[*schemas.Watch]*state.Told, error) {
	return peek(ctx, p, Tolds, watches, func(watch *schemas.Watch) pipeline.Lookup {
		return pipeline.Lookup{Route: ident.Format(watch.GetItem().SubjectID()), Key: ToldKey(watch.GetId(), schemas.AlertKind_ALERT_KIND_PRICE_DROP)}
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
