package pipeline

import (
	"context"
	"fmt"
	"time"
)

// minClockStep keeps the small differences between two machines' clocks from moving every timer.
const minClockStep = 30 * time.Second

// stepBack gives how far the clock now is behind the partition's last batch, or zero if that moves no timer.
func (pt *partition) stepBack(now time.Time) time.Duration {
	behind := time.UnixMilli(pt.saved.checkpoint.GetSavedAtMs()).Sub(now)
	if behind < minClockStep || pt.saved.nextTimer.IsZero() {
		return 0
	}
	return behind
}

// followClock keeps a clock that has stepped back from firing timers early, or relative ones late.
func (s step[E]) followClock(ctx context.Context) error {
	pt, now := s.partition, time.Now()
	if pt.endAskedAt.UnixMilli() > now.UnixMilli() {
		// Timers fire up to this time, which now lies ahead.
		pt.endAskedAt = time.Time{}
	}
	if !s.stage.RelativeTimers || pt.stepBack(now) == 0 {
		return nil
	}
	return s.transact(ctx, nil, func(batch *Batch[E]) error {
		timers, err := pt.store.redis.ZRangeWithScores(ctx, pt.store.timers(), 0, -1).Result()
		if err != nil {
			return fmt.Errorf("read timers: %w", err)
		}
		back := pt.stepBack(batch.Now)
		for _, timer := range timers {
			key, _ := timer.Member.(string)
			batch.Tx.SetTimer(key, time.UnixMilli(int64(timer.Score)).Add(-back))
		}
		return nil
	})
}
