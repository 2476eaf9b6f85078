package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"
)

// Stage is a stage with state and timers, kept in Redis per partition.
//
// All that Handle does through the batch's [Tx] is saved in one step with the
// input offset, and only then produced. So each record changes the state once,
// no output is lost, and a stalled former owner of the partition cannot undo its
// successor's work. Outputs may be produced twice; a Stage that reads them skips the repeats.
type Stage[E proto.Message] struct {
	// Name is the same in every process that shares the work, and names the state for good.
	Name  string
	Input Topic[E]
	// Validate, if set, sends the events that it refuses to the dead-letter topic.
	Validate func(E) error
	// Handle runs concurrently for different partitions. After an error, its Tx is
	// dropped and it gets the batch again, so anything else it does must be idempotent.
	Handle func(ctx context.Context, batch *Batch[E]) error
}

// Batch is the work of one partition.
type Batch[E proto.Message] struct {
	// Records are in order.
	Records []Record[E]
	// Timers are the keys of the timers that ran out; they end unless they are set
	// again. None fires before the records that were produced ahead of its time.
	Timers []string
	// Now is when the batch was taken.
	Now time.Time
	Tx  *Tx
}

// Run consumes until ctx ends, then finishes the batch in hand and returns nil.
// It returns an error if the broker or Redis has lost what the other remembers.
func (s Stage[E]) Run(ctx context.Context, p *Pipeline) error {
	c := p.newConsumer(s.Name, s.Input.name)
	return c.run(ctx, func() worker {
		return &stageWorker[E]{stage: s, consumer: c, owned: map[int32]*partition{}}
	})
}

type stageWorker[E proto.Message] struct {
	stage    Stage[E]
	consumer *consumer
	owned    map[int32]*partition
}

func (w *stageWorker[E]) assign(ctx context.Context, offsets map[int32]kgo.Offset) error {
	p, topic := w.consumer.p, w.consumer.topic
	logID, err := p.LogID(ctx, w.stage.Input.name)
	if err != nil {
		return err
	}
	starts, err := p.admin.ListStartOffsets(ctx, topic)
	if err != nil {
		return fmt.Errorf("list start offsets: %w", err)
	}
	ends, err := p.admin.ListEndOffsets(ctx, topic)
	if err != nil {
		return fmt.Errorf("list end offsets: %w", err)
	}
	taken, firsts := map[int32]*partition{}, map[int32]int64{}
	for id, committed := range offsets {
		start, startErr := offsetOf(starts, topic, id)
		end, endErr := offsetOf(ends, topic, id)
		if err := cmp.Or(startErr, endErr); err != nil {
			return err
		}
		taken[id] = newPartition(w.consumer, id)
		log := logBounds{id: logID, start: start, committed: committed.EpochOffset().Offset, end: end}
		if err := taken[id].resume(ctx, log); err != nil {
			return err
		}
		// Reading one finished record again brings a commit that was lost up to date.
		firsts[id] = min(taken[id].position, max(taken[id].position-1, log.committed, log.start))
	}
	for id, partition := range taken {
		w.owned[id] = partition
		offsets[id] = kgo.NewOffset().At(firsts[id])
	}
	return nil
}

func (w *stageWorker[E]) revoke(partitions []int32) {
	for _, id := range partitions {
		delete(w.owned, id)
	}
}

func (w *stageWorker[E]) wakeAt() time.Time {
	var earliest time.Time
	for _, partition := range w.owned {
		earliest = earlier(earliest, partition.wakeAt())
	}
	return earliest
}

func (w *stageWorker[E]) process(ctx context.Context, fetched []kgo.FetchPartition) error {
	records := map[int32][]*kgo.Record{}
	for _, part := range fetched {
		partition, owned := w.owned[part.Partition]
		if !owned {
			return fmt.Errorf("partition %d is not assigned: %w", part.Partition, errRejoin)
		}
		partition.end = max(partition.end, part.HighWatermark)
		records[part.Partition] = append(records[part.Partition], part.Records...)
	}
	now := time.Now()
	if err := w.consumer.persist(ctx, func() error { return w.refreshEnds(ctx, now) }); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for id, partition := range w.owned {
		if len(records[id]) > 0 || isDue(partition.wakeAt(), now) {
			group.Go(func() error {
				return w.consumer.persist(ctx, func() error { return w.step(ctx, partition, records[id]) })
			})
		}
	}
	return group.Wait()
}

// refreshEnds asks the broker where the logs end if a timer is due. A fetch
// cannot tell: it may have been answered long before it was polled.
func (w *stageWorker[E]) refreshEnds(ctx context.Context, now time.Time) error {
	var due []*partition
	for _, partition := range w.owned {
		if isDue(partition.saved.nextTimer, now) {
			due = append(due, partition)
		}
	}
	if len(due) == 0 {
		return nil
	}
	ends, err := w.consumer.p.admin.ListEndOffsets(ctx, w.consumer.topic)
	if err != nil {
		return fmt.Errorf("list end offsets: %w", err)
	}
	for _, partition := range due {
		end, err := offsetOf(ends, w.consumer.topic, partition.id)
		if err != nil {
			return err
		}
		partition.end, partition.endAskedAt = max(partition.end, end), now
	}
	return nil
}

func offsetOf(listed kadm.ListedOffsets, topic string, partition int32) (int64, error) {
	found, ok := listed.Lookup(topic, partition)
	if !ok || found.Err != nil {
		return 0, fmt.Errorf("list offsets of partition %d of %s: %w", partition, topic, cmp.Or[error](found.Err, kerr.UnknownTopicOrPartition))
	}
	return found.Offset, nil
}

// step reads, decides, saves and produces for one partition.
func (w *stageWorker[E]) step(ctx context.Context, partition *partition, raws []*kgo.Record) error {
	tx, err := partition.begin(ctx)
	if err != nil {
		return err
	}
	batch := &Batch[E]{Records: make([]Record[E], 0, len(raws)), Now: time.Now(), Tx: tx}
	for _, raw := range raws {
		if !tx.admit(raw) {
			continue
		}
		if record, err := w.stage.Input.decode(w.consumer.p, raw, w.stage.Validate); err != nil {
			tx.reject(raw, err)
		} else {
			batch.Records = append(batch.Records, record)
		}
	}
	if batch.Timers, err = partition.takeTimers(ctx, tx, raws); err != nil {
		return err
	}
	if len(batch.Records) > 0 || len(batch.Timers) > 0 {
		if err := w.stage.Handle(ctx, batch); err != nil {
			return err
		}
	}
	return partition.commit(ctx, tx, raws)
}
