package commitlog

import (
	"context"
	"errors"
	"os"
	"time"
)

// Policy says what a log need not keep.
type Policy struct {
	// Retention is how long a record is kept. Zero keeps it for ever.
	Retention time.Duration
	// Compact keeps only the last record of each key.
	Compact bool
	// MinCompactionLag is the age until which a record is left out of compaction.
	MinCompactionLag time.Duration
	// MaxCompactionLag is the longest that a record then waits to be compacted.
	MaxCompactionLag time.Duration
	// TombstoneLife is how long the record that deletes a key is kept.
	TombstoneLife time.Duration
	// Unread is the lowest offset that some reader still waits for. Nothing is removed from there on.
	Unread int64
}

// Clean removes what the policy allows. Appends and reads go on meanwhile.
func (l *Log) Clean(ctx context.Context, policy Policy, now time.Time) error {
	l.cleaning.Lock()
	defer l.cleaning.Unlock()
	l.writing.Lock()
	l.producers.expire(now)
	l.writing.Unlock()

	var err error
	if policy.Retention > 0 {
		err = l.expire(policy, now)
	}
	if policy.Compact {
		err = errors.Join(err, l.compact(ctx, policy, now))
	}
	return err
}

// expire deletes the oldest segments whose records have all outlived the retention.
func (l *Log) expire(policy Policy, now time.Time) error {
	// A full disk may refuse the new segment, and that is when deleting old ones matters most.
	rollErr := l.rollIfOld(min(segmentSpan, policy.Retention), now)

	l.mu.Lock()
	defer l.mu.Unlock()
	expired := 0
	for i, s := range l.segments[:len(l.segments)-1] {
		if _, err := l.scan(s, nil); err != nil {
			return err
		}
		age := now.Sub(time.UnixMilli(s.maxTimestamp))
		if age < -segmentSpan {
			continue // A wrong clock stamped it, so it expires with the segment after it.
		}
		if age < policy.Retention || s.next > policy.Unread {
			break
		}
		expired = i + 1
	}
	for range expired {
		if err := os.Remove(l.segments[0].path); err != nil {
			return err
		}
		l.segments = l.segments[1:]
	}
	return rollErr
}

func (l *Log) rollIfOld(span time.Duration, now time.Time) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	if now.Sub(time.UnixMilli(l.active().firstTimestamp)).Abs() < span {
		return nil
	}
	return l.roll()
}
