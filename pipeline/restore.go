package pipeline

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"
)

// restoreBatch is about how many values one save of a restore holds.
const restoreBatch = 5_000

// Mark is a place in every partition of a topic.
type Mark struct {
	atEnd       bool
	committedBy string
}

// AtStart is before the oldest record that is kept.
func AtStart() Mark { return Mark{} }

// AtCommit is after the last record that a stage has finished with.
func AtCommit(stage string) Mark { return Mark{committedBy: stage} }

// AtEnd is after the newest record.
func AtEnd() Mark { return Mark{atEnd: true} }

// Replay reads a topic from its start to a mark, in order within each partition. It leaves out unusable records
// and, unless the topic is compacted, the outputs that a Stage produced a second time.
func (t Topic[E]) Replay(ctx context.Context, p *Pipeline, until Mark, visit func([]Record[E]) error) error {
	return t.ReplayFrom(ctx, p, AtStart(), until, visit)
}

// ReplayFrom is Replay between two marks.
func (t Topic[E]) ReplayFrom(ctx context.Context, p *Pipeline, from, until Mark, visit func([]Record[E]) error) error {
	starts, err := t.offsets(ctx, p, from)
	if err != nil {
		return err
	}
	ends, err := t.offsets(ctx, p, until)
	if err != nil {
		return err
	}
	repeats := newRepeats(t.name)
	return p.read(ctx, t.name, starts, ends, func(raws []*kgo.Record) error {
		var records []Record[E]
		for _, raw := range repeats.drop(raws) {
			if record, err := t.decode(p, raw, nil); err == nil && carriesEvent(raw) {
				records = append(records, record)
			}
		}
		return visit(records)
	})
}

// Restore gives a stage that reads this topic, and whose state is lost, new state and a mark to go on from.
// The stage must not be running. Fill, which may be nil, asks for the Tx of each route just before it writes to it.
func (t Topic[E]) Restore(ctx context.Context, p *Pipeline, stage string, from Mark, fill func(txFor func(route string) *Tx)) error {
	offsets, err := t.offsets(ctx, p, from)
	if err != nil {
		return err
	}
	logID, err := p.LogID(ctx, t.name)
	if err != nil {
		return err
	}
	repeats, err := t.repeatsBefore(ctx, p, offsets)
	if err != nil {
		return err
	}
	c, txs := p.newConsumer(stage, t.name), make([]*Tx, len(offsets))
	for id, offset := range offsets {
		pt := newPartition(c, int32(id))
		if err := pt.reload(ctx); err != nil {
			return err
		}
		pt.saved.checkpoint.Offset, pt.saved.checkpoint.LogId = offset, logID
		pt.saved.checkpoint.Seen = repeats[int32(id)].GetSeen()
		if txs[id], err = pt.begin(ctx); err != nil {
			return err
		}
	}
	save := func(id int32) {
		pt := txs[id].partition
		if err == nil {
			err = pt.commit(ctx, txs[id], nil)
		}
		txs[id] = newTx(pt, proto.CloneOf(pt.saved.checkpoint))
	}
	if asked := make([]int, len(txs)); fill != nil {
		fill(func(route string) *Tx {
			id := p.partitionFor(route)
			if asked[id]++; asked[id]%restoreBatch == 0 {
				save(id)
			}
			return txs[id]
		})
	}
	for id := range p.partitions {
		save(id)
	}
	if err != nil {
		return fmt.Errorf("restore stage %s: %w", stage, err)
	}
	return nil
}

// offsets gives a mark by partition.
func (t Topic[E]) offsets(ctx context.Context, p *Pipeline, mark Mark) ([]int64, error) {
	topic, list := p.opts.TopicPrefix+t.name, p.admin.ListStartOffsets
	if mark.atEnd {
		list = p.admin.ListEndOffsets
	}
	listed, err := list(ctx, topic)
	if err != nil {
		return nil, fmt.Errorf("list the offsets of %s: %w", t.name, err)
	}
	offsets := make([]int64, p.partitions)
	for id := range p.partitions {
		if offsets[id], err = offsetOf(listed, topic, id); err != nil {
			return nil, err
		}
	}
	if mark.committedBy == "" {
		return offsets, nil
	}
	commits, err := p.commits(ctx, mark.committedBy, t.name)
	if err != nil {
		return nil, err
	}
	ends, err := t.offsets(ctx, p, AtEnd())
	if err != nil {
		return nil, err
	}
	for id := range p.partitions {
		offsets[id] = max(offsets[id], min(commits[id], ends[id])) // A log that lost its tail ends before the commit.
	}
	return offsets, nil
}
