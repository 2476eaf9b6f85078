package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"
)

// step is a Stage's work on one poll's records of one partition, and on its due timers.
type step[E proto.Message] struct {
	stage     Stage[E]
	partition *partition
	lease     *Lease
}

// run makes one batch of it all, unless some of it is at fault.
func (s step[E]) run(ctx context.Context, raws []*kgo.Record) error {
	if err := s.followClock(ctx); err != nil {
		return err
	}
	err := s.transact(ctx, raws, func(batch *Batch[E]) (err error) {
		batch.Timers, err = s.partition.takeTimers(ctx, batch.Tx, raws)
		if err != nil {
			return err
		}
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

// transact has fill make up a batch, which it then decides, saves and produces.
func (s step[E]) transact(ctx context.Context, raws []*kgo.Record, fill func(*Batch[E]) error) error {
	version := s.partition.saved.version
	tx, err := s.partition.begin(ctx)
	if err != nil {
		return err
	}
	if s.partition.saved.version < version {
		return fmt.Errorf("a saved batch was lost: %w", errRejoin)
	}
	batch := &Batch[E]{Records: make([]Record[E], 0, len(raws)), Now: time.Now(), Tx: tx, Lease: s.lease}
	if err := fill(batch); err != nil {
		return err
	}
	s.lease.read.Store(tx.checkpoint.GetOffset())
	if len(batch.Records) > 0 || len(batch.Timers) > 0 {
		if err := contain(func() error { return s.stage.Handle(ctx, batch) }); err != nil {
			return err
		}
	}
	for i, effect := range tx.afterSave {
		tx.afterSave[i] = func() { s.runEffect(effect) }
	}
	tx.checkpoint.SavedAtMs = batch.Now.UnixMilli()
	return asFault(s.partition.commit(ctx, tx, raws))
}

// runEffect only logs a panic, since the batch is saved and effects may be skipped.
func (s step[E]) runEffect(effect func()) {
	err := contain(func() error {
		effect()
		return nil
	})
	if err != nil {
		s.partition.consumer.warn("an effect of a saved batch failed", "cause", err)
	}
}

func (s step[E]) addRecords(ctx context.Context, batch *Batch[E], raws []*kgo.Record) error {
	c, tx := s.partition.consumer, batch.Tx
	for _, raw := range raws {
		if key, isTimer := c.replayedTimer(raw); isTimer && raw.Offset >= tx.checkpoint.GetOffset() {
			if err := s.restoreTimer(ctx, batch, key); err != nil {
				return err
			}
		}
		event := s.admit(tx, raw)
		if event == nil {
			continue
		}
		record, err := s.stage.Input.read(c.p, event, s.stage.Validate)
		if err != nil {
			tx.reject(event, err)
		} else {
			batch.Records = append(batch.Records, record)
		}
	}
	return nil
}

// admit moves the offset past a record. It gives the new event that the record holds for this stage, or nil.
func (s step[E]) admit(tx *Tx, raw *kgo.Record) *kgo.Record {
	if raw.Offset < tx.checkpoint.GetOffset() {
		return nil
	}
	if tx.admit(raw) {
		return raw
	}
	return s.partition.consumer.replayedRecord(raw)
}

// restoreTimer sets a timer that had been set aside, unless the stage has set it anew since.
func (s step[E]) restoreTimer(ctx context.Context, batch *Batch[E], key string) error {
	store := s.partition.store
	err := store.redis.ZScore(ctx, store.timers(), key).Err()
	if errors.Is(err, redis.Nil) {
		batch.Tx.SetTimer(key, batch.Now)
	} else if err != nil {
		return fmt.Errorf("read a timer: %w", err)
	}
	return nil
}

func (s step[E]) isolateRecords(ctx context.Context, raws []*kgo.Record) error {
	handle := func(raws []*kgo.Record) error {
		return s.transact(ctx, raws, func(batch *Batch[E]) error { return s.addRecords(ctx, batch, raws) })
	}
	reject := func(raw *kgo.Record, cause error) error {
		return s.transact(ctx, []*kgo.Record{raw}, func(batch *Batch[E]) error {
			if event := s.admit(batch.Tx, raw); event != nil {
				batch.Tx.reject(event, cause)
			}
			return nil
		})
	}
	return isolate(raws, handle, reject)
}

// isolateTimers works on the timers that are still due after the records, which it does not handle.
func (s step[E]) isolateTimers(ctx context.Context, raws []*kgo.Record) error {
	unsaved, err := s.partition.begin(ctx)
	if err != nil {
		return err
	}
	due, err := s.partition.takeTimers(ctx, unsaved, raws)
	if err != nil {
		return err
	}
	handle := func(keys []string) error {
		return s.transact(ctx, nil, func(batch *Batch[E]) error {
			for _, key := range keys {
				batch.Tx.StopTimer(key)
				batch.Timers = append(batch.Timers, key)
			}
			return nil
		})
	}
	reject := func(key string, cause error) error {
		return s.transact(ctx, nil, func(batch *Batch[E]) error {
			batch.Tx.discardTimer(key, cause)
			return nil
		})
	}
	return isolate(due, handle, reject)
}
