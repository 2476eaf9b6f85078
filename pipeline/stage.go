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
	// RelativeTimers says that timers stand for waits, not for times of day. When the clock
	// steps back they move with it, so that the step does not lengthen them.
	RelativeTimers bool
	// Handle runs concurrently for different partitions. After an error, its Tx is
	// dropped and it gets the batch again, so anything else it does must be idempotent.
	// After a panic it gets ever smaller parts, until the record or timer at fault is found and set aside.
	Handle func(ctx context.Context, batch *Batch[E]) error
	// Recovery may be left out.
	Recovery Recovery
	// Sweeps walk the stage's tables now and then, one after another. See [Table.Sweep].
	Sweeps []Sweep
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
	// Lease tells work that outlives the batch whether this process still owns the partition.
	Lease *Lease
}

// Run consumes until ctx ends, then finishes the batch in hand and returns nil.
// It returns an error if the broker or Redis has lost what the other remembers.
func (s Stage[E]) Run(ctx context.Context, p *Pipeline) error {
	c := p.newConsumer(s.Name, s.Input.name)
	return c.run(ctx, func() worker {
		return c.verified(withSweeps(&stageWorker[E]{stage: s, consumer: c, owned: map[int32]*partition{}}))
	})
}

type stageWorker[E proto.Message] struct {
	stage    Stage[E]
	consumer *consumer
	owned    map[int32]*partition
	leases   leases
}

func (w *stageWorker[E]) assign(ctx context.Context, offsets map[int32]kgo.Offset) error {
	return w.resume(ctx, offsets, w.stage.Recovery)
}

func (w *stageWorker[E]) revoke(partitions []int32) {
	for _, id := range partitions {
		delete(w.owned, id)
		w.leases.revoke(id)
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
		if len(records[id]) > 0 || isDue(partition.wakeAt(), now) || w.timersMustMove(partition, now) {
			work := step[E]{stage: w.stage, partition: partition, lease: w.leases.of(partition)}
			group.Go(func() error {
				return w.consumer.persist(ctx, func() error { return work.run(ctx, records[id]) })
			})
		}
	}
	return group.Wait()
}

func (w *stageWorker[E]) timersMustMove(partition *partition, now time.Time) bool {
	return w.stage.RelativeTimers && partition.stepBack(now) > 0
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
