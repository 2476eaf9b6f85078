package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
)

// maxExpedited is the most items that are expedited at once. At the default rate, checking them takes six hours.
const maxExpedited = 50_000

// Expedite brings a store's checks forward when a sale begins, as far as the store's rate allows.
func (s *Schedule) Expedite(ctx context.Context, now time.Time, store string) error {
	items, err := s.queuedItems(ctx, store)
	if err != nil {
		return fmt.Errorf("list the items of %s: %w", store, err)
	}
	byStore := edits{}
	for id, at := range s.rules.Expedite(now, items) {
		byStore.add(store, id, at.UnixMilli())
	}
	return s.apply(ctx, makeDueScript, byStore)
}

// queuedItems returns up to maxExpedited of a store's waiting items, in the order in which they are due.
func (s *Schedule) queuedItems(ctx context.Context, store string) ([]polling.QueuedItem, error) {
	pipe := s.redis.Pipeline()
	warmOrHot := pipe.ZRevRangeWithScores(ctx, key(store, "tiers"), 0, maxExpedited-1)
	waiting := pipe.ZRange(ctx, key(store, "due"), 0, maxExpedited-1)
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	var ids []uint64
	if err := waiting.ScanSlice(&ids); err != nil {
		return nil, err
	}
	tiers := make(map[any]polling.Tier, len(warmOrHot.Val()))
	for _, item := range warmOrHot.Val() {
		tiers[item.Member] = polling.Tier(item.Score)
	}
	items := make([]polling.QueuedItem, len(ids))
	for i, id := range ids {
		items[i] = polling.QueuedItem{ItemID: id, Tier: tiers[waiting.Val()[i]]}
	}
	return items, nil
}
