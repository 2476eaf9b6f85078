package pipeline

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/base/state"
)

// repeatSpan is how far back a restore looks for the first copy of an output that may come again.
// The second copy follows within seconds, or when the stage next starts.
const repeatSpan = 20_000

// repeats has, by partition, the output numbers that a read of a topic has passed.
// It is nil for a compacted topic, where a second copy may be the only one that is left.
type repeats map[int32]*state.Checkpoint

func newRepeats(topic string) repeats {
	if topicConfigs[topic].retention == 0 {
		return nil
	}
	return repeats{}
}

// drop removes the records that a Stage would skip. A late second copy would otherwise undo what came in between.
func (r repeats) drop(records []*kgo.Record) []*kgo.Record {
	if r == nil {
		return records
	}
	return slices.DeleteFunc(records, func(record *kgo.Record) bool {
		if r[record.Partition] == nil {
			r[record.Partition] = &state.Checkpoint{}
		}
		return !markSeen(r[record.Partition], record)
	})
}

// repeatsBefore gives the numbers that a stage had seen when it came to some offsets.
func (t Topic[E]) repeatsBefore(ctx context.Context, p *Pipeline, ends []int64) (repeats, error) {
	seen := newRepeats(t.name)
	if seen == nil {
		return nil, nil
	}
	starts, err := t.offsets(ctx, p, AtStart())
	if err != nil {
		return nil, err
	}
	for id, end := range ends {
		starts[id] = max(starts[id], end-repeatSpan)
	}
	return seen, p.read(ctx, t.name, starts, ends, func(records []*kgo.Record) error {
		seen.drop(records)
		return nil
	})
}
