package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

// ClockTolerance is how far the workers' clocks may differ. If a stored time is further in the future
// than any worker could have set it, even with this tolerance, the clock has stepped back.
const ClockTolerance = time.Minute

// WakeAfterClockStep returns to DueStores the stores that were marked idle before the clock stepped back.
// The next MarkIdle then corrects the times in their queues. Call it every few seconds.
func (s *Schedule) WakeAfterClockStep(ctx context.Context, now time.Time) error {
	latest := now.Add(s.longestIdle() + ClockTolerance)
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
	lowerExisting := redis.ZAddArgs{XX: true, LT: true, Members: hints}
	if err := s.redis.ZAddArgs(ctx, hintsKey, lowerExisting).Err(); err != nil {
		return fmt.Errorf("wake the stores that rest too long: %w", err)
	}
	return nil
}

// resetClock makes due those of a store's items whose times were set by a clock that ran ahead.
func (s *Schedule) resetClock(ctx context.Context, now time.Time, store string) error {
	keys := queueKeys(store)
	var cursor uint64
	for {
		reply := resetClockScript.Run(ctx, s.redis, keys, now.UnixMilli(), ClockTolerance.Milliseconds(), cursor)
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
