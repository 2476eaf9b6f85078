package pipeline

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

func TestWhenABatchIsDue(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		pace, lastTook time.Duration
		// Polls of one record of that size succeed, 30 ms apart.
		polls, size int
		wantRecords int
		wantAfter   time.Duration
	}{
		"no pace":       {lastTook: time.Second, polls: 999, wantRecords: 1, wantAfter: 30 * ms},
		"quick handler": {pace: 250 * ms, lastTook: ms, polls: 999, wantRecords: 8, wantAfter: 250 * ms},
		"slow handler":  {pace: 250 * ms, lastTook: 100 * ms, polls: 999, wantRecords: 26, wantAfter: 800 * ms},
		"very slow":     {pace: 250 * ms, lastTook: time.Minute, polls: 999, wantRecords: 134, wantAfter: 4030 * ms},
		"gone quiet":    {pace: 250 * ms, lastTook: time.Minute, polls: 3, wantRecords: 3, wantAfter: 340 * ms},
		"full":          {pace: 250 * ms, lastTook: time.Minute, polls: 999, size: fullBytes / 2, wantRecords: 2, wantAfter: 60 * ms},
	} {
		synctest.Test(t, func(t *testing.T) {
			p, began, left := pacer{pace: c.pace}, time.Now(), c.polls
			p.noteBatch(began, c.lastTook)
			batch, err := p.gather(t.Context(), func(ctx context.Context) ([]kgo.FetchPartition, error) {
				wait := 30 * ms
				if left--; left < 0 {
					wait = time.Hour
				}
				select {
				case <-ctx.Done():
					return nil, nil
				case <-time.After(wait):
					return []kgo.FetchPartition{{Records: []*kgo.Record{{Value: make([]byte, c.size)}}}}, nil
				}
			})
			if after := time.Since(began); err != nil || len(batch) != c.wantRecords || after != c.wantAfter {
				t.Errorf("%s: got %d records after %s (%v), want %d after %s", name, len(batch), after, err, c.wantRecords, c.wantAfter)
			}
		})
	}
}
