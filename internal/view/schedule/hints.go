package schedule

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

// A store's hint is the time at which it may next have work. With all hints in one sorted set,
// an idle worker sends one command however many stores there are.
//
// The hints are in another cluster slot than the queues, so no script can change both. A hint
// may be early but never late. Every edit of a queue is followed by lowering its hint and
// changing its stamp, a random version. A hint is raised only if the stamp is still the one that
// was read before looking at the queue. No hint is raised more than a lease ahead, which repairs
// a crash between an edit and the lowering.
const (
	hintsKey  = "pt:{schedule}:hints"
	stampsKey = "pt:{schedule}:stamps"
	// namesKey holds the same stores in order of name, for paging.
	namesKey = "pt:{schedule}:names"
)

var hintKeys = []string{hintsKey, stampsKey, namesKey, loadsKey}

// DueStores lists the stores that may have work, the longest overdue first.
func (s *Schedule) DueStores(ctx context.Context, now time.Time) ([]string, error) {
	untilNow := redis.ZRangeArgs{Key: hintsKey, Start: "-inf", Stop: now.UnixMilli(), ByScore: true}
	stores, err := s.redis.ZRangeArgs(ctx, untilNow).Result()
	if err != nil {
		return nil, fmt.Errorf("list the stores with work: %w", err)
	}
	return stores, nil
}

// MarkIdle takes a store off DueStores until it has work. Call it when a claim finds no work.
func (s *Schedule) MarkIdle(ctx context.Context, now time.Time, store string) error {
	stamp, err := s.redis.HGet(ctx, stampsKey, store).Result()
	if err != nil && !errors.Is(err, redis.Nil) {
		return fmt.Errorf("read the stamp of %s: %w", store, err)
	}
	peek := peekScript.Run(ctx, s.redis, queueKeys(store), now.UnixMilli(), ClockTolerance.Milliseconds())
	reply, err := peek.Int64Slice()
	if err != nil {
		return fmt.Errorf("read the queue of %s: %w", store, err)
	}
	nextWorkMs, clockWasAhead := reply[0], reply[1] == 1
	if clockWasAhead {
		return s.resetClock(ctx, now, store)
	}
	hintMs := min(nextWorkMs, now.Add(s.longestIdle()).UnixMilli())
	if err := raiseHintScript.Run(ctx, s.redis, hintKeys, store, stamp, hintMs).Err(); err != nil {
		return fmt.Errorf("raise the hint of %s: %w", store, err)
	}
	return nil
}

// longestIdle is how long a store may go without a worker looking at its queue.
func (s *Schedule) longestIdle() time.Duration {
	return min(s.rules.Lease, max(s.rules.Ceiling, time.Second))
}

// Waiting returns, for each store, some of the users whose checks could be claimed there, in one round trip.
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
		names, _ := reply.StringSlice() // The script always returns a list of strings.
		for _, name := range names {
			waiting[store] = append(waiting[store], User(name))
		}
	}
	return waiting, nil
}

// lowerHints lowers each store's hint to the time that next_work() returned for it.
// For an empty queue that time is in the past, so the next worker to look at the store forgets it.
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
