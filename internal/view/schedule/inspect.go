package schedule

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// Store describes one store's queue.
type Store struct {
	Name string
	// Items counts the items that are polled. Of those, Overdue are waiting for a regular
	// check whose time has come, and Leased are being checked.
	Items, Overdue, Leased int
}

// StoreNames lists, in order, up to limit stores whose names come after the one given.
// A store that has lost its last item stays until a worker next looks at it.
func (s *Schedule) StoreNames(ctx context.Context, after string, limit int) ([]string, error) {
	page := redis.ZRangeArgs{Key: namesKey, ByLex: true, Start: "(" + after, Stop: "+", Count: int64(limit)}
	names, err := s.redis.ZRangeArgs(ctx, page).Result()
	if err != nil {
		return nil, fmt.Errorf("list the scheduled stores: %w", err)
	}
	return names, nil
}

// Stores describes the queues of the named stores, in one round trip.
func (s *Schedule) Stores(ctx context.Context, names ...string) ([]Store, error) {
	now := strconv.FormatInt(time.Now().UnixMilli(), 10)
	pipe := s.redis.Pipeline()
	counts := make([]struct{ items, due, inLine, leased *redis.IntCmd }, len(names))
	for i, name := range names {
		counts[i].items = pipe.HLen(ctx, key(name, "specs"))
		counts[i].due = pipe.ZCount(ctx, key(name, "due"), "-inf", now)
		counts[i].inLine = pipe.ZCard(ctx, key(name, "line"))
		counts[i].leased = pipe.ZCard(ctx, key(name, "leases"))
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, fmt.Errorf("measure the queues: %w", err)
	}
	stores := make([]Store, len(names))
	for i, name := range names {
		count := counts[i]
		stores[i] = Store{
			Name:    name,
			Items:   int(count.items.Val()),
			Overdue: int(count.due.Val() + count.inLine.Val()),
			Leased:  int(count.leased.Val()),
		}
	}
	return stores, nil
}

// Delays returns, for each store with an overdue regular check, how long the oldest has waited.
func (s *Schedule) Delays(ctx context.Context, now time.Time) (map[string]time.Duration, error) {
	names, err := s.StoreNames(ctx, "", math.MaxInt)
	if err != nil {
		return nil, err
	}
	pipe := s.redis.Pipeline()
	heads := make([]struct{ due, inLine *redis.ZSliceCmd }, len(names))
	for i, name := range names {
		heads[i].due = pipe.ZRangeWithScores(ctx, key(name, "due"), 0, 0)
		heads[i].inLine = pipe.ZRangeWithScores(ctx, key(name, "overdue"), 0, 0)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, fmt.Errorf("read the heads of the queues: %w", err)
	}
	delays := map[string]time.Duration{}
	for i, head := range heads {
		for _, check := range append(head.due.Val(), head.inLine.Val()...) {
			if delay := now.Sub(time.UnixMilli(int64(check.Score))); delay > delays[names[i]] {
				delays[names[i]] = delay
			}
		}
	}
	return delays, nil
}

// Sample returns up to n different items of a store, chosen at random. None has a selector.
func (s *Schedule) Sample(ctx context.Context, store string, n int) ([]uint64, error) {
	var ids []uint64
	if err := s.redis.SRandMemberN(ctx, key(store, "plain"), int64(max(n, 0))).ScanSlice(&ids); err != nil {
		return nil, fmt.Errorf("sample the items of %s: %w", store, err)
	}
	return ids, nil
}

// Sizes returns, for each store, the number of polled items without a selector, in one round trip.
func (s *Schedule) Sizes(ctx context.Context, stores []string) ([]int, error) {
	pipe := s.redis.Pipeline()
	replies := make([]*redis.IntCmd, len(stores))
	for i, store := range stores {
		replies[i] = pipe.SCard(ctx, key(store, "plain"))
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, fmt.Errorf("measure the queues: %w", err)
	}
	sizes := make([]int, len(stores))
	for i, reply := range replies {
		sizes[i] = int(reply.Val())
	}
	return sizes, nil
}
