package schedule

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

// The hints say when each store may next have work, so that an idle worker asks
// one question however many stores there are.
//
// They live in another slot than the queues, so no script can change both. A
// hint may be early but never late: every edit of a queue is followed by
// lowering its hint and changing its stamp, and a hint is raised only if the
// stamp is still the one read before looking at the queue. No hint is raised
// further than a lease ahead, which heals a crash between edit and lowering.
const (
	hintsKey  = "pt:{schedule}:hints"
	stampsKey = "pt:{schedule}:stamps"
	// namesKey has the same stores in order of name, for paging.
	namesKey = "pt:{schedule}:names"
)

var hintKeys = []string{hintsKey, stampsKey, namesKey}

// DueStores lists the stores that may have work.
func (s *Schedule) DueStores(ctx context.Context, now time.Time) ([]string, error) {
	stores, err := s.redis.ZRangeArgs(ctx, redis.ZRangeArgs{Key: hintsKey, Start: "-inf", Stop: now.UnixMilli(), ByScore: true}).Result()
	if err != nil {
		return nil, fmt.Errorf("list the stores with work: %w", err)
	}
	return stores, nil
}

// Rest takes a store off DueStores until it has work. Call it when a claim finds none.
func (s *Schedule) Rest(ctx context.Context, now time.Time, store string) error {
	stamp, err := s.redis.HGet(ctx, stampsKey, store).Result()
	if err != nil && !errors.Is(err, redis.Nil) {
		return fmt.Errorf("read the stamp of %s: %w", store, err)
	}
	next, err := nextWorkScript.Run(ctx, s.redis, queueKeys(store)).Int64()
	if err != nil {
		return fmt.Errorf("read the queue of %s: %w", store, err)
	}
	next = min(next, now.Add(s.rules.Lease).UnixMilli())
	if err := raiseHintScript.Run(ctx, s.redis, hintKeys, store, stamp, next).Err(); err != nil {
		return fmt.Errorf("raise the hint of %s: %w", store, err)
	}
	return nil
}

// lowerHints takes each store's reply of next_work. An empty queue's is in the
// past, so the next worker to look forgets the store.
func (s *Schedule) lowerHints(ctx context.Context, nextWork map[string]*redis.Cmd) error {
	args := []any{rand.Text()}
	for store, reply := range nextWork {
		args = append(args, store, reply.Val())
	}
	if err := lowerHintScript.Run(ctx, s.redis, hintKeys, args...).Err(); err != nil {
		return fmt.Errorf("announce scheduled work: %w", err)
	}
	return nil
}
