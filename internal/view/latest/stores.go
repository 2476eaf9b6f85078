package latest

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
)

// Healths is the guard's table of stores, keyed by name.
var Healths = pipeline.Table[*state.Health]{Stage: "guard", Name: "stores"}

// storeNamesKey has the keys of Healths, which cannot be listed, in order.
const storeNamesKey = "pt:guarded-stores"

// AddStoreNames records those of the stores that have no health yet. Call it before saving one.
func AddStoreNames(ctx context.Context, p *pipeline.Pipeline, stores []string, healths map[string]*state.Health) error {
	var unseen []redis.Z
	for _, store := range stores {
		if healths[store] == nil {
			unseen = append(unseen, redis.Z{Member: store})
		}
	}
	if len(unseen) == 0 {
		return nil
	}
	if err := p.Redis().ZAdd(ctx, storeNamesKey, unseen...).Err(); err != nil {
		return fmt.Errorf("record new stores: %w", err)
	}
	return nil
}

// RemoveStoreNames takes stores off the list. Call it before deleting their health.
func RemoveStoreNames(ctx context.Context, p *pipeline.Pipeline, stores []string) error {
	if len(stores) == 0 {
		return nil
	}
	if err := p.Redis().ZRem(ctx, storeNamesKey, stores).Err(); err != nil {
		return fmt.Errorf("forget idle stores: %w", err)
	}
	return nil
}

// StoreNames lists, in order, up to limit stores that the guard has seen and whose names come after the one given.
func StoreNames(ctx context.Context, p *pipeline.Pipeline, after string, limit int) ([]string, error) {
	names, err := p.Redis().ZRangeArgs(ctx, redis.ZRangeArgs{Key: storeNamesKey, ByLex: true, Start: "(" + after, Stop: "+", Count: int64(limit)}).Result()
	if err != nil {
		return nil, fmt.Errorf("list the stores: %w", err)
	}
	return names, nil
}

// ReadHealths gives the guard's view of stores, with nil for those it does not know.
func ReadHealths(ctx context.Context, p *pipeline.Pipeline, stores []string) (map[string]*state.Health, error) {
	return peek(ctx, p, Healths, stores, func(store string) pipeline.Lookup { return pipeline.Lookup{Route: store, Key: store} })
}

// PausedStores says for each store whether its alerts are paused.
func PausedStores(ctx context.Context, p *pipeline.Pipeline, stores []string) (map[string]bool, error) {
	healths, err := ReadHealths(ctx, p, stores)
	paused := make(map[string]bool, len(healths))
	for store, health := range healths {
		paused[store] = health.GetPause() != nil
	}
	return paused, err
}
