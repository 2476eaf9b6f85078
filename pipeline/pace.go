package pipeline

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// dutyShare keeps a sink that has no backlog at work for one part in so many of its time.
	// Much of a write's cost is fixed, so a busy destination gains most from larger ones.
	dutyShare = 8
	// maxGather is well within rebalanceTimeout, since records in hand hold up a rebalance.
	maxGather = 4 * time.Second
	// A batch is full at either of these.
	fullRecords, fullBytes = 50_000, 8 << 20
)

// pacer joins the polls of a Sink into batches. With no pace, each poll is one.
type pacer struct {
	pace time.Duration
	// next is when a batch that is not full may begin.
	next time.Time
}

func (p *pacer) note(began time.Time, took time.Duration) {
	if p.pace > 0 {
		p.next = began.Add(max(p.pace, dutyShare*took))
	}
}

// gather polls until the batch is due or full, or nothing has come for as long as the pace.
func (p *pacer) gather(ctx context.Context, poll func(context.Context) ([]kgo.FetchPartition, error)) ([]kgo.FetchPartition, error) {
	more, err := poll(ctx)
	if len(more) == 0 || !time.Now().Before(p.next) {
		return more, err
	}
	ctx, cancel := context.WithTimeout(ctx, min(time.Until(p.next), maxGather))
	defer cancel()
	var (
		batch          []kgo.FetchPartition
		records, bytes int
	)
	for len(more) > 0 && err == nil {
		batch = append(batch, more...)
		for _, partition := range more {
			for _, record := range partition.Records {
				records, bytes = records+1, bytes+len(record.Value)
			}
		}
		if records >= fullRecords || bytes >= fullBytes {
			break
		}
		untilQuiet, cancel := context.WithTimeout(ctx, p.pace)
		more, err = poll(untilQuiet)
		cancel()
	}
	return batch, err
}
