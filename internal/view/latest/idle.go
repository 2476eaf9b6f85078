package latest

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
)

// IdleLife is how long the stages keep what they know of an item or store that nothing reads and nobody watches.
//
// The stages forget an item in this order: match, dedup, guard. If the item is read again at any point in between,
// its price still reaches match. In another order, dedup would hold the price back as unchanged.
const IdleLife = 30 * 24 * time.Hour

// IsIdle reports whether a time is more than IdleLife ago.
func IsIdle(lastMs int64, now time.Time) bool { return now.Sub(time.UnixMilli(lastMs)) > IdleLife }

// Abandoned filters products down to those that nobody watches and that the match stage has forgotten.
func (v View) Abandoned(ctx context.Context, itemIDs []uint64) ([]uint64, error) {
	unwatched, err := catalog.New(v.p.Redis()).Unwatched(ctx, itemIDs)
	if err != nil {
		return nil, err
	}
	return missingFrom(ctx, v.p, v.tables.Prices, unwatched)
}

// Unchecked filters products down to those of which the dedup stage has no check.
func (v View) Unchecked(ctx context.Context, itemIDs []uint64) ([]uint64, error) {
	return missingFrom(ctx, v.p, v.tables.LastChecks, itemIDs)
}

// missingFrom filters products down to those that have no value in a table.
func missingFrom[V proto.Message](
	ctx context.Context, p *pipeline.Pipeline, table pipeline.Table[V], itemIDs []uint64,
) ([]uint64, error) {
	values, err := peek(ctx, p, table, itemIDs, subjectLookup)
	if err != nil {
		return nil, err
	}
	hasValue := func(id uint64) bool { return values[id].ProtoReflect().IsValid() }
	return slices.DeleteFunc(slices.Clone(itemIDs), hasValue), nil
}
