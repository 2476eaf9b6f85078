package pipeline

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	maxBatchTimers = 5_000
	// minClockStep keeps the small differences between two machines' clocks from moving every timer.
	minClockStep = 30 * time.Second
)

// isDue takes the zero time for never.
func isDue(at, now time.Time) bool { return !at.IsZero() && !at.After(now) }

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// wakeAt gives the time of the next timer. It is zero during a backlog, when timers fire with the records instead.
func (pt *partition) wakeAt() time.Time {
	if pt.hasBacklog() {
		return time.Time{}
	}
	return pt.saved.NextTimer
}

// dueTimers gives the timers that may fire with these records. During a backlog they are due by
// the time of the last record, not of the clock, so that no timer overtakes an earlier record.
func (pt *partition) dueTimers(ctx context.Context, raws []*kgo.Record) ([]string, error) {
	now := pt.endAskedAt
	if len(raws) > 0 {
		if last := raws[len(raws)-1]; last.Offset+1 < pt.end && last.Timestamp.Before(now) {
			now = last.Timestamp
		}
	}
	if !isDue(pt.saved.NextTimer, now) {
		return nil, nil
	}
	return pt.storage.DueTimers(ctx, now, maxBatchTimers)
}

// clockStepBack gives how far the clock is behind the partition's last batch.
// It is zero if the difference is small, or if there is no timer to move.
func (pt *partition) clockStepBack(now time.Time) time.Duration {
	behind := time.UnixMilli(pt.saved.Checkpoint.GetSavedAtMs()).Sub(now)
	if behind < minClockStep || pt.saved.NextTimer.IsZero() {
		return 0
	}
	return behind
}

// followClock keeps a clock that has stepped back from firing timers early, or relative timers late.
func (s step[E]) followClock(ctx context.Context) error {
	pt := s.partition
	now := time.Now()
	if pt.endAskedAt.UnixMilli() > now.UnixMilli() {
		// Timers fire up to endAskedAt, which is now in the future.
		pt.endAskedAt = time.Time{}
	}
	if !s.stage.RelativeTimers || pt.clockStepBack(now) == 0 {
		return nil
	}
	return s.transact(ctx, nil, func(batch *Batch[E]) error {
		timers, err := pt.storage.Timers(ctx)
		if err != nil {
			return err
		}
		back := pt.clockStepBack(batch.Now)
		for _, timer := range timers {
			batch.Tx.SetTimer(timer.Key, timer.At.Add(-back))
		}
		return nil
	})
}
