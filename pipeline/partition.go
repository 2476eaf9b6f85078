package pipeline

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/pipeline/internal/checkpoint"
)

// partition is one partition of a Stage, while this process owns it.
type partition struct {
	consumer *consumer
	storage  checkpoint.Storage
	id       int32

	// position is the next offset to read.
	position int64
	// end is where the log ended, when the broker last said so.
	end int64
	// endAskedAt is when the broker was last asked for end. Every record produced before then lies below end.
	endAskedAt time.Time
	saved      checkpoint.Saved
	// mustReload is set while a commit is unfinished: Redis may then hold a later version than saved,
	// or outputs that were not produced.
	mustReload bool
}

func newPartition(c *consumer, id int32) *partition {
	return &partition{consumer: c, storage: c.p.storage(c.stage, id), id: id}
}

func (pt *partition) hasBacklog() bool { return pt.position < pt.end }

// reload reads the checkpoint, and produces any outputs that were saved but perhaps never sent.
func (pt *partition) reload(ctx context.Context) error {
	loaded, outbox, err := pt.storage.Load(ctx)
	if err != nil {
		return err
	}
	// If nothing was saved meanwhile, keep the checkpoint in memory: seek may have adjusted it.
	if pt.saved.Checkpoint != nil && loaded.Version == pt.saved.Version {
		loaded.Checkpoint = pt.saved.Checkpoint
	}
	pt.saved = loaded
	return pt.flush(ctx, outbox)
}

// sync catches up with Redis after a commit that failed. It gives errRejoin if Redis is behind what was read.
func (pt *partition) sync(ctx context.Context) error {
	if pt.mustReload {
		if err := pt.reload(ctx); err != nil {
			return err
		}
	}
	if pt.saved.Checkpoint.GetOffset() < pt.position {
		return errRejoin
	}
	return nil
}

// begin starts a Tx from the last save.
func (pt *partition) begin(ctx context.Context) (*Tx, error) {
	if err := pt.sync(ctx); err != nil {
		return nil, err
	}
	tx := pt.newTx()
	// Redis can lose a batch without the group's commit showing it, such as a batch of timers alone.
	// A sequence that keeps up with the clock never repeats the output numbers that such a batch used.
	next := tx.changes.Checkpoint
	next.Sequence = max(next.GetSequence(), uint64(time.Now().UnixNano()))
	return tx, nil
}

// beginNext is begin for a running stage. It gives errRejoin if Redis has lost a batch that this process saved.
func (pt *partition) beginNext(ctx context.Context) (*Tx, error) {
	version := pt.saved.Version
	tx, err := pt.begin(ctx)
	if err != nil {
		return nil, err
	}
	if pt.saved.Version < version {
		return nil, fmt.Errorf("a saved batch was lost: %w", errRejoin)
	}
	return tx, nil
}

func (pt *partition) newTx() *Tx {
	return &Tx{partition: pt, changes: checkpoint.NewChanges(proto.CloneOf(pt.saved.Checkpoint))}
}

// commit saves a Tx, runs its effects, produces its outputs, and moves past the records that it handled.
func (pt *partition) commit(ctx context.Context, tx *Tx, raws []*kgo.Record) error {
	next := tx.changes.Checkpoint
	next.NewestRecordMs = newestOf(next.GetNewestRecordMs(), raws)
	pt.mustReload = true
	saved, err := pt.storage.Save(ctx, pt.saved.Version, tx.changes)
	if err != nil {
		return err
	}
	pt.saved = saved
	pt.consumer.countDeadLetters(tx.deadLetters)
	for _, effect := range tx.afterSave {
		effect()
	}
	if err := pt.flush(ctx, tx.changes.Outbox); err != nil {
		return err
	}
	if len(raws) > 0 {
		pt.position = raws[len(raws)-1].Offset + 1
	}
	return nil
}

// flush produces the outputs of the last save, and then removes them from Redis.
func (pt *partition) flush(ctx context.Context, outbox *checkpoint.Outbox) error {
	if len(outbox.GetOutputs()) > 0 {
		if err := pt.consumer.p.broker.Produce(ctx, outbox.Records(pt.saved.Checkpoint)); err != nil {
			return fmt.Errorf("produce: %w", err)
		}
		if err := pt.storage.ClearOutbox(ctx, pt.saved.Version); err != nil {
			return err
		}
	}
	pt.mustReload = false
	return nil
}
