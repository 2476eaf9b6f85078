package latest

import (
	"context"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
)

// QuarantinedItems gives up to limit of the items that wait for a store's pause to end. Not all have a held price.
func (v View) QuarantinedItems(
	ctx context.Context, store string, limit int,
) (items map[uint64]*state.GuardItem, hasMore bool, err error) {
	keys, err := v.tables.Quarantined(store).PeekKeys(ctx, v.p, store, limit+1)
	if err != nil {
		return nil, false, err
	}
	// After a restore the items are listed in the store's evidence instead, until the guard next runs.
	evidence, err := v.tables.Evidence.Peek(ctx, v.p, []pipeline.Lookup{storeLookup(store)})
	if err != nil {
		return nil, false, err
	}
	ids := evidence[0].GetQuarantined()
	for _, key := range keys {
		ids = append(ids, ident.Unpack(key, 0))
	}
	items, err = peek(ctx, v.p, v.tables.GuardItems, ids[:min(len(ids), limit)], func(id uint64) pipeline.Lookup {
		return pipeline.Lookup{Route: store, Key: ident.Pack(id)}
	})
	return items, len(ids) > limit, err
}
