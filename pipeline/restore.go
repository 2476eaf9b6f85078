package pipeline

import (
	"context"
	"fmt"
)

// restoreBatch is about how many values one save of a restore holds.
const restoreBatch = 5_000

// Restore gives new state to a Stage that reads this topic and has lost its own, and makes it go on from a mark.
// The stage must not be running.
//
// fill, which may be nil, writes the tables and timers. It must call txFor again just before each write,
// because a large state is saved in parts, and each part has a new Tx.
func (t Topic[E]) Restore(
	ctx context.Context, p *Pipeline, stage string, from Mark, fill func(txFor func(partitionKey string) *Tx),
) error {
	txs, err := t.beginRestore(ctx, p, stage, from)
	if err != nil {
		return err
	}
	r := &restorer{txs: txs, uses: make([]int, len(txs))}
	if fill != nil {
		fill(func(partitionKey string) *Tx { return r.txFor(ctx, p.broker.PartitionFor(partitionKey)) })
	}
	for id := range p.broker.Partitions() {
		r.save(ctx, id)
	}
	if r.err != nil {
		return fmt.Errorf("restore stage %s: %w", stage, r.err)
	}
	return nil
}

// beginRestore gives a Tx for each partition, whose checkpoint is at a mark.
func (t Topic[E]) beginRestore(ctx context.Context, p *Pipeline, stage string, from Mark) ([]*Tx, error) {
	offsets, err := from.offsets(ctx, p.broker, t.Name())
	if err != nil {
		return nil, err
	}
	logID, err := p.broker.LogID(ctx, t.Name())
	if err != nil {
		return nil, err
	}
	duplicates, err := t.duplicateFilterAt(ctx, p, offsets)
	if err != nil {
		return nil, err
	}
	c := p.newConsumer(stage, t.Name())
	txs := make([]*Tx, len(offsets))
	for id := range p.broker.Partitions() {
		pt := newPartition(c, id)
		if err := pt.reload(ctx); err != nil {
			return nil, err
		}
		pt.saved.Checkpoint.Offset = offsets[id]
		pt.saved.Checkpoint.LogId = logID
		pt.saved.Checkpoint.Seen = duplicates[id].GetSeen()
		txs[id], err = pt.begin(ctx)
		if err != nil {
			return nil, err
		}
	}
	return txs, nil
}

// restorer saves a restored state in parts. Its slices are indexed by partition.
type restorer struct {
	txs []*Tx
	// uses counts the calls of txFor.
	uses []int
	// err is the first failure. Nothing is saved after it.
	err error
}

func (r *restorer) txFor(ctx context.Context, partition int32) *Tx {
	r.uses[partition]++
	if r.uses[partition]%restoreBatch == 0 {
		r.save(ctx, partition)
	}
	return r.txs[partition]
}

// save commits a partition's Tx and replaces it with a new one.
func (r *restorer) save(ctx context.Context, partition int32) {
	tx := r.txs[partition]
	if r.err == nil {
		r.err = tx.partition.commit(ctx, tx, nil)
	}
	r.txs[partition] = tx.partition.newTx()
}
