package latest

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/state"
)

// storeNamesKey is a sorted set of the names in the guard's table of stores. The table itself is spread over the
// partitions, and cannot be listed in order.
const storeNamesKey = "pt:guarded-stores"

// AddStoreNames puts the stores that are missing from healths on the list. Call it before saving their health.
func (v View) AddStoreNames(ctx context.Context, stores []string, healths map[string]*state.StoreHealth) error {
	var added []redis.Z
	for _, store := range stores {
		if healths[store] == nil {
			added = append(added, redis.Z{Member: store})
		}
	}
	if len(added) == 0 {
		return nil
	}
	if err := v.p.Redis().ZAdd(ctx, storeNamesKey, added...).Err(); err != nil {
		return fmt.Errorf("record new stores: %w", err)
	}
	return nil
}

// RemoveStoreNames takes stores off the list. Call it before deleting their health.
func (v View) RemoveStoreNames(ctx context.Context, stores []string) error {
	if len(stores) == 0 {
		return nil
	}
	if err := v.p.Redis().ZRem(ctx, storeNamesKey, stores).Err(); err != nil {
		return fmt.Errorf("forget idle stores: %w", err)
	}
	return nil
}

// StoreNames lists, in order, up to limit stores that the guard has seen and whose names come after the one given.
func (v View) StoreNames(ctx context.Context, after string, limit int) ([]string, error) {
	page := redis.ZRangeArgs{Key: storeNamesKey, ByLex: true, Start: "(" + after, Stop: "+", Count: int64(limit)}
	names, err := v.p.Redis().ZRangeArgs(ctx, page).Result()
	if err != nil {
		return nil, fmt.Errorf("list the stores: %w", err)
	}
	return names, nil
}

// StoreHealths gives the guard's state of each store, or nil if it has none.
func (v View) StoreHealths(ctx context.Context, stores []string) (map[string]*state.StoreHealth, error) {
	return peek(ctx, v.p, v.tables.Stores, stores, storeLookup)
}

// PausedStores says for each store whether its alerts are paused.
func (v View) PausedStores(ctx context.Context, stores []string) (map[string]bool, error) {
	healths, err := v.StoreHealths(ctx, stores)
	paused := make(map[string]bool, len(healths))
	for store, health := range healths {
		paused[store] = health.GetPause() != nil
	}
	return paused, err
}
