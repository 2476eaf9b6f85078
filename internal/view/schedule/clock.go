package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

// ClockTolerance is how far the workers' clocks may differ. A stored time that is further
// ahead than any could have been set shows that the clock has stepped back.
const ClockTolerance = time.Minute

// WakeEarly returns to DueStores the stores that were put to rest before the clock stepped back.
// Rest then mends their queues. Call it every few seconds.
func (s *Schedule) WakeEarly(ctx context.Context, now time.Time) error {
	latest := now.Add(s.longestRest() + ClockTolerance)
	ahead := redis.ZRangeArgs{Key: hintsKey, Start: latest.UnixMilli(), Stop: "+inf", ByScore: true}
	stores, err := s.redis.ZRangeArgs(ctx, ahead).Result()
	if err != nil {
		return fmt.Errorf("list the stores that rest too long: %w", err)
	}
	if len(stores) == 0 {
		return nil
	}
	hints := make([]redis.Z, len(stores))
	for i, store := range stores {
		hints[i] = redis.Z{Member: store, Score: float64(now.UnixMilli())}
	}
	if err := s.redis.ZAddArgs(ctx, hintsKey, redis.ZAddArgs{XX: true, LT: true, Members: hints}).Err(); err != nil {
		return fmt.Errorf("wake the stores that rest too long: %w", err)
	}
	return nil
}

// rewind makes those of a store's items due whose times were set by a clock that was ahead.
func (s *Schedule) rewind(ctx context.Context, now time.Time, store string) error {
	var cursor uint64
	for {
		reply := rewindScript.Run(ctx, s.redis, queueKeys(store), now.UnixMilli(), ClockTolerance.Milliseconds(), cursor)
		next, err := reply.Uint64()
		if err != nil {
			return fmt.Errorf("set the queue of %s back to this clock: %w", store, err)
		}
		if next == 0 {
			return nil
		}
		cursor = next
	}
}
