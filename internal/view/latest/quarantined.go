package latest

import (
	"context"

	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
)

// Quarantined gives the table that marks a store's items that wait for its pause to end. They are kept
// out of its evidence, which every batch reads and writes whole.
func Quarantined(store string) pipeline.Table[*emptypb.Empty] {
	return pipeline.Table[*emptypb.Empty]{Stage: Evidence.Stage, Name: "quarantined:" + store}
}

// ReadQuarantined gives up to limit of the items that wait for a store's pause to end. Not all have a held price.
func ReadQuarantined(
	ctx context.Context, p *pipeline.Pipeline, store string, limit int,
) (items map[uint64]*state.Guarded, hasMore bool, err error) {
	keys, err := Quarantined(store).PeekKeys(ctx, p, store, limit+1)
	if err != nil {
		return nil, false, err
	}
	// After a restore they are listed in the evidence, until the guard next runs.
	evidence, err := Evidence.Peek(ctx, p, []pipeline.Lookup{{Route: store, Key: store}})
	if err != nil {
		return nil, false, err
	}
	ids := evidence[0].GetQuarantined()
	for _, key := range keys {
		ids = append(ids, ident.Unpack(key, 0))
	}
	items, err = peek(ctx, p, Guarded, ids[:min(len(ids), limit)], func(id uint64) pipeline.Lookup {
		return pipeline.Lookup{Route: store, Key: ident.Pack(id)}
	})
	return items, len(ids) > limit, err
}
