package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
)

// maxSwept is what the default rate lets a sweep check in six hours.
const maxSwept = 50_000

// Sweep brings a store's checks forward, as far as its budget allows.
func (s *Schedule) Sweep(ctx context.Context, now time.Time, store string) error {
	pipe := s.redis.Pipeline()
	inDemand := pipe.ZRevRangeWithScores(ctx, key(store, "tiers"), 0, maxSwept-1)
	waiting := pipe.ZRange(ctx, key(store, "due"), 0, maxSwept-1)
	var ids []uint64
	_, err := pipe.Exec(ctx)
	if err == nil {
		err = waiting.ScanSlice(&ids)
	}
	if err != nil {
		return fmt.Errorf("list the items of %s: %w", store, err)
	}
	tiers := make(map[any]polling.Tier, len(inDemand.Val()))
	for _, item := range inDemand.Val() {
		tiers[item.Member] = polling.Tier(item.Score)
	}
	items := make([]polling.Swept, len(ids))
	for i, id := range ids {
		items[i] = polling.Swept{ItemID: id, Tier: tiers[waiting.Val()[i]]}
	}
	byStore := edits{}
	for id, at := range s.rules.Sweep(now, items) {
		byStore.add(store, id, at.UnixMilli())
	}
	return s.apply(ctx, advanceScript, byStore)
}
