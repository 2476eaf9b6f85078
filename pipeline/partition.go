package pipeline

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/state"
)

const maxBatchTimers = 5_000

// partition is one partition of a Stage, while this process owns it.
type partition struct {
	consumer *consumer
	store    store
	id       int32

	// position is the next offset to read, and end the log's end when last heard.
	position, end int64
	// endAskedAt is a time before which every record produced lies below end.
	endAskedAt time.Time
	saved      saved
	// unsure is set while Redis may hold more than saved, or an outbox that was not produced.
	unsure bool
}

func newPartition(c *consumer, id int32) *partition {
	return &partition{consumer: c, store: newStore(c.p, c.stage, id), id: id}
}

// reload reads the checkpoint and produces any outputs that were saved but perhaps never sent.
func (pt *partition) reload(ctx context.Context) error {
	loaded, outbox, err := pt.store.load(ctx)
	if err != nil {
		return err
	}
	// An unchanged version keeps what resume adjusted and no save has stored yet.
	if pt.saved.checkpoint != nil && loaded.version == pt.saved.version {
		loaded.checkpoint = pt.saved.checkpoint
	}
	pt.saved = loaded
	return pt.flush(ctx, outbox)
}

func (pt *partition) begin(ctx context.Context) (*Tx, error) {
	if pt.unsure {
		if err := pt.reload(ctx); err != nil {
			return nil, err
		}
	}
	if pt.saved.checkpoint.GetOffset() < pt.position {
		return nil, errRejoin
	}
	checkpoint := proto.CloneOf(pt.saved.checkpoint)
	// Redis can lose a batch that no commit tells of, such as one of timers alone.
	// Keeping up with the clock steps over the numbers that such a batch used.
	checkpoint.Sequence = max(checkpoint.GetSequence(), uint64(time.Now().UnixNano()))
	return newTx(pt, checkpoint), nil
}

func (pt *partition) commit(ctx context.Context, tx *Tx, raws []*kgo.Record) error {
	tx.checkpoint.NewestRecordMs = newestOf(tx.checkpoint.GetNewestRecordMs(), raws)
	pt.unsure = true
	stored, err := pt.store.save(ctx, pt.saved.version, tx)
	if err != nil {
		return err
	}
	pt.saved = stored
	pt.consumer.countDeadLetters(tx.rejected)
	for _, effect := range tx.afterSave {
		effect()
	}
	if err := pt.flush(ctx, tx.outbox); err != nil {
		return err
	}
	if len(raws) > 0 {
		pt.position = raws[len(raws)-1].Offset + 1
	}
	return nil
}

func (pt *partition) flush(ctx context.Context, outbox *state.Outbox) error {
	if outputs := outbox.GetOutputs(); len(outputs) > 0 {
		if err := pt.consumer.p.produce(ctx, recordsOf(outputs, pt.saved.checkpoint)); err != nil {
			return fmt.Errorf("produce: %w", err)
		}
		if err := pt.store.clearOutbox(ctx, pt.saved.version); err != nil {
			return err
		}
	}
	pt.unsure = false
	return nil
}

// wakeAt is zero during a backlog, whose records drive the timers instead.
func (pt *partition) wakeAt() time.Time {
	if pt.position < pt.end {
		return time.Time{}
	}
	return pt.saved.nextTimer
}

// takeTimers gives the timers that are due by the partition's own clock, which lags as its input does.
func (pt *partition) takeTimers(ctx context.Context, tx *Tx, raws []*kgo.Record) ([]string, error) {
	now := pt.endAskedAt
	if len(raws) > 0 {
		if last := raws[len(raws)-1]; last.Offset+1 < pt.end && last.Timestamp.Before(now) {
			now = last.Timestamp
		}
	}
	if !isDue(pt.saved.nextTimer, now) {
		return nil, nil
	}
	keys, err := pt.store.redis.ZRangeArgs(ctx, redis.ZRangeArgs{
		Key: pt.store.timers(), ByScore: true, Start: "-inf", Stop: strconv.FormatInt(now.UnixMilli(), 10), Count: maxBatchTimers,
	}).Result()
	if err != nil {
		return nil, fmt.Errorf("read timers: %w", err)
	}
	for _, key := range keys {
		tx.StopTimer(key)
	}
	return keys, nil
}

func isDue(timer, now time.Time) bool { return !timer.IsZero() && !timer.After(now) }
