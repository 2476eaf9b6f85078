package pipeline

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/deadletter"
	"github.com/pricetide/pricetide/internal/base/topics"
)

// step is a Stage's work on one partition after one poll: the records that came, and the timers that are due.
type step[E proto.Message] struct {
	stage     Stage[E]
	partition *partition
	lease     *Lease
}

// run handles the records and timers as one batch. After a fault, it handles them in parts to find the cause.
func (s step[E]) run(ctx context.Context, raws []*kgo.Record) error {
	if err := s.followClock(ctx); err != nil {
		return err
	}
	err := s.transact(ctx, raws, func(batch *Batch[E]) (err error) {
		batch.Timers, err = s.partition.dueTimers(ctx, raws)
		if err != nil {
			return err
		}
		stopTimers(batch)
		return s.addRecords(ctx, batch, raws)
	})
	if !isFault(err) {
		return err
	}
	if err := s.isolateRecords(ctx, raws); err != nil {
		return err
	}
	return s.isolateTimers(ctx, raws)
}

// transact runs one batch: fill puts it together, the handler gets it, and then it is saved and its outputs produced.
func (s step[E]) transact(ctx context.Context, raws []*kgo.Record, fill func(*Batch[E]) error) error {
	tx, err := s.partition.beginNext(ctx)
	if err != nil {
		return err
	}
	batch := &Batch[E]{Records: make([]Record[E], 0, len(raws)), Now: time.Now(), Tx: tx, Lease: s.lease}
	if err := fill(batch); err != nil {
		return err
	}
	s.lease.nextOffset.Store(tx.nextOffset())
	if len(batch.Records) > 0 || len(batch.Timers) > 0 {
		if err := catchFault(func() error { return s.stage.Handle(ctx, batch) }); err != nil {
			return err
		}
	}
	for i, effect := range tx.afterSave {
		tx.afterSave[i] = func() { s.runEffect(effect) }
	}
	tx.changes.Checkpoint.SavedAtMs = batch.Now.UnixMilli()
	return asFault(s.partition.commit(ctx, tx, raws))
}

// runEffect only logs a panic, since the batch is already saved and effects may be skipped.
func (s step[E]) runEffect(effect func()) {
	err := catchFault(func() error {
		effect()
		return nil
	})
	if err != nil {
		s.partition.consumer.warn("an effect of a saved batch failed", "cause", err)
	}
}

// stopTimers makes a batch's timers fire once. The handler may set them again.
func stopTimers[E proto.Message](batch *Batch[E]) {
	for _, key := range batch.Timers {
		batch.Tx.StopTimer(key)
	}
}

// addRecords decodes the new records into a batch, and rejects those that cannot be used.
func (s step[E]) addRecords(ctx context.Context, batch *Batch[E], raws []*kgo.Record) error {
	tx := batch.Tx
	for _, raw := range raws {
		if key, isTimer := deadletter.ReplayedTimer(raw, s.stage.Name); isTimer && raw.Offset >= tx.nextOffset() {
			if err := s.replayTimer(ctx, batch, key); err != nil {
				return err
			}
		}
		input, isNew := s.take(tx, raw)
		if !isNew {
			continue
		}
		record, err := s.stage.Input.decodeInput(s.partition.consumer.p, input, s.stage.Validate)
		if err != nil {
			tx.rejectRecord(input, err)
		} else {
			batch.Records = append(batch.Records, record)
		}
	}
	return nil
}

// take moves the checkpoint past a record. If the record brings this stage a new event,
// take gives the record that holds the event: raw itself, or the dead letter that raw replays.
func (s step[E]) take(tx *Tx, raw *kgo.Record) (input *kgo.Record, isNew bool) {
	if raw.Offset < tx.nextOffset() {
		return nil, false
	}
	checkpoint := tx.changes.Checkpoint
	checkpoint.Offset = raw.Offset + 1
	// A tombstone is never skipped as a duplicate, since compaction may have left no other copy of its deletion.
	isTombstone := raw.Value == nil
	if topics.HasEvent(raw) && (isTombstone || checkpoint.MarkSeen(raw)) {
		return raw, true
	}
	return deadletter.ReplayedRecord(raw, s.stage.Name)
}

// replayTimer sets a timer that was a dead letter, unless the stage has set that key again since.
func (s step[E]) replayTimer(ctx context.Context, batch *Batch[E], key string) error {
	isSet, err := s.partition.storage.HasTimer(ctx, key)
	if err != nil {
		return err
	}
	if !isSet {
		batch.Tx.SetTimer(key, batch.Now)
	}
	return nil
}

// isolateRecords handles records without timers, and rejects those that cause a fault.
func (s step[E]) isolateRecords(ctx context.Context, raws []*kgo.Record) error {
	handle := func(raws []*kgo.Record) error {
		return s.transact(ctx, raws, func(batch *Batch[E]) error { return s.addRecords(ctx, batch, raws) })
	}
	reject := func(raw *kgo.Record, cause error) error {
		return s.transact(ctx, []*kgo.Record{raw}, func(batch *Batch[E]) error {
			if input, isNew := s.take(batch.Tx, raw); isNew {
				batch.Tx.rejectRecord(input, cause)
			}
			return nil
		})
	}
	return isolate(raws, handle, reject)
}

// isolateTimers handles the timers that are still due after the records, and rejects those that cause a fault.
func (s step[E]) isolateTimers(ctx context.Context, handled []*kgo.Record) error {
	if err := s.partition.sync(ctx); err != nil {
		return err
	}
	due, err := s.partition.dueTimers(ctx, handled)
	if err != nil {
		return err
	}
	handle := func(keys []string) error {
		return s.transact(ctx, nil, func(batch *Batch[E]) error {
			batch.Timers = append(batch.Timers, keys...)
			stopTimers(batch)
			return nil
		})
	}
	reject := func(key string, cause error) error {
		return s.transact(ctx, nil, func(batch *Batch[E]) error {
			batch.Tx.rejectTimer(key, cause)
			return nil
		})
	}
	return isolate(due, handle, reject)
}
