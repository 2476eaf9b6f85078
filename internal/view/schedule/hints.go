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

var hintKeys = []string{hintsKey, stampsKey, namesKey, loadsKey}

// DueStores lists the stores that may have work, the longest overdue first.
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
	look := lookScript.Run(ctx, s.redis, queueKeys(store), now.UnixMilli(), ClockTolerance.Milliseconds())
	reply, err := look.Int64Slice()
	if err != nil {
		return fmt.Errorf("read the queue of %s: %w", store, err)
	}
	next, clockWasAhead := min(reply[0], now.Add(s.longestRest()).UnixMilli()), reply[1] == 1
	if clockWasAhead {
		return s.rewind(ctx, now, store)
	}
	if err := raiseHintScript.Run(ctx, s.redis, hintKeys, store, stamp, next).Err(); err != nil {
		return fmt.Errorf("raise the hint of %s: %w", store, err)
	}
	return nil
}

// longestRest is how long a store may go without a worker looking at its queue.
func (s *Schedule) longestRest() time.Duration {
	return min(s.rules.Lease, max(s.rules.Ceiling, time.Second))
}

// Waiting gives, for each store, some of the users whose checks could be claimed there, in one round trip.
func (s *Schedule) Waiting(ctx context.Context, now time.Time, stores ...string) (map[string][]User, error) {
	byStore := edits{}
	for _, store := range stores {
		byStore.add(store, now.UnixMilli())
	}
	replies, err := s.run(ctx, waitingScript, byStore)
	if err != nil {
		return nil, fmt.Errorf("list the users with due checks: %w", err)
	}
	waiting := make(map[string][]User, len(stores))
	for store, reply := range replies {
		names, _ := reply.StringSlice() // The script gives nothing else.
		for _, name := range names {
			waiting[store] = append(waiting[store], User(name))
		}
	}
	return waiting, nil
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
