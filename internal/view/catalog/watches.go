package catalog

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

// Ref says where a watch is kept.
type Ref struct{ SubjectID, WatchID uint64 }

// RefOf returns the place of a watch.
func RefOf(watch *schemas.Watch) Ref { return Ref{SubjectID: SubjectOf(watch), WatchID: watch.GetId()} }

// WatchesByRef reads watches in one round trip. Deleted watches are absent.
// The watches of one subject share their Item.
func (c *Catalog) WatchesByRef(ctx context.Context, refs []Ref) (map[Ref]*schemas.Watch, error) {
	found, err := c.StoredWatches(ctx, refs)
	if err != nil {
		return nil, err
	}
	watches := make(map[Ref]*schemas.Watch, len(found))
	for _, watch := range found {
		watches[RefOf(watch.Event)] = watch.Event
	}
	return watches, nil
}

// StoredWatches is WatchesByRef with the versions, in the order of refs.
func (c *Catalog) StoredWatches(ctx context.Context, refs []Ref) ([]Versioned[*schemas.Watch], error) {
	records := make([]*redis.StringCmd, len(refs))
	storedItems := make(map[uint64]*redis.StringCmd)
	err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for i, ref := range refs {
			records[i] = pipe.HGet(ctx, recordsKey(ref.SubjectID), ident.Pack(ref.WatchID))
		}
		// Items come last, so that a watch made meanwhile is never seen without its item.
		for _, ref := range refs {
			if storedItems[ref.SubjectID] == nil {
				storedItems[ref.SubjectID] = pipe.Get(ctx, itemKey(ref.SubjectID))
			}
		}
	})
	if err != nil {
		return nil, fmt.Errorf("reading watches: %w", err)
	}
	watches := make([]Versioned[*schemas.Watch], 0, len(refs))
	items := make(map[uint64]*schemas.Item, len(storedItems))
	for i, ref := range refs {
		if records[i].Val() == "" {
			continue
		}
		if items[ref.SubjectID] == nil {
			items[ref.SubjectID], err = decodeItem(storedItems[ref.SubjectID].Val(), ref.SubjectID)
			if err != nil {
				return nil, fmt.Errorf("reading watch %d: %w", ref.WatchID, err)
			}
		}
		watch, err := decodeWatch(records[i].Val(), ref.WatchID, items[ref.SubjectID])
		if err != nil {
			return nil, fmt.Errorf("reading watch %d: %w", ref.WatchID, err)
		}
		watches = append(watches, watch)
	}
	return watches, nil
}
