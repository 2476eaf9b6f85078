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
// They forget an item in turn: match, then dedup, then the guard. At every step between, the next reading
// still reaches match as a price. In another order, dedup would hold it back as unchanged.
const IdleLife = 30 * 24 * time.Hour

// IsIdle reports whether a time is more than IdleLife ago.
func IsIdle(lastMs int64, now time.Time) bool { return now.Sub(time.UnixMilli(lastMs)) > IdleLife }

// Abandoned gives those of some products that nobody watches and that the match stage has forgotten.
func (v View) Abandoned(ctx context.Context, itemIDs []uint64) ([]uint64, error) {
	unwatched, err := catalog.New(v.p.Redis()).Unwatched(ctx, itemIDs)
	if err != nil {
		return nil, err
	}
	return lacking(ctx, v.p, v.tables.Prices, unwatched)
}

// Unchecked gives those of some products that dedup knows nothing of.
func (v View) Unchecked(ctx context.Context, itemIDs []uint64) ([]uint64, error) {
	return lacking(ctx, v.p, v.tables.LastChecks, itemIDs)
}

func lacking[V proto.Message](
	ctx context.Context, p *pipeline.Pipeline, table pipeline.Table[V], itemIDs []uint64,
) ([]uint64, error) {
	values, err := peekItems(ctx, p, table, itemIDs)
	if err != nil {
		return nil, err
	}
	hasValue := func(id uint64) bool { return values[id].ProtoReflect().IsValid() }
	return slices.DeleteFunc(slices.Clone(itemIDs), hasValue), nil
}
