package pipeline

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/pipeline/internal/checkpoint"
)

// duplicateSpan is how many records a restore looks back for the first copy of an output that may come again.
// The second copy follows within seconds, or when the stage that made it next starts.
const duplicateSpan = 20_000

// duplicateFilter skips the outputs that were produced twice, as a running Stage does.
// It holds, by partition, the output numbers that it has passed.
type duplicateFilter map[int32]*checkpoint.Checkpoint

// drop removes the duplicates from records. A late second copy would otherwise undo the records in between.
func (f duplicateFilter) drop(records []*kgo.Record) []*kgo.Record {
	return slices.DeleteFunc(records, func(record *kgo.Record) bool {
		if f[record.Partition] == nil {
			f[record.Partition] = &checkpoint.Checkpoint{}
		}
		return !f[record.Partition].MarkSeen(record)
	})
}

// duplicateFilterAt gives the filter of a stage that has read up to some offsets.
// It is empty for a compacted topic, where the second copy of an output may be the only one that is left.
func (t Topic[E]) duplicateFilterAt(ctx context.Context, p *Pipeline, ends []int64) (duplicateFilter, error) {
	filter := duplicateFilter{}
	if t.spec.IsCompacted() {
		return filter, nil
	}
	starts, err := p.broker.Starts(ctx, t.Name())
	if err != nil {
		return nil, err
	}
	for id, end := range ends {
		starts[id] = max(starts[id], end-duplicateSpan)
	}
	err = p.broker.Read(ctx, t.Name(), starts, ends, func(records []*kgo.Record) error {
		filter.drop(records)
		return nil
	})
	return filter, err
}
