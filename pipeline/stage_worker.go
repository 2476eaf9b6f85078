package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/topics"
	"github.com/pricetide/pricetide/pipeline/internal/checkpoint"
)

// stageWorker is the worker of a Stage. It runs a step for each partition that has records or due timers.
type stageWorker[E proto.Message] struct {
	stage    Stage[E]
	consumer *consumer
	owned    map[int32]*partition
	leases   leases
}

func newStageWorker[E proto.Message](stage Stage[E], c *consumer) *stageWorker[E] {
	return &stageWorker[E]{stage: stage, consumer: c, owned: map[int32]*partition{}, leases: leases{}}
}

func (w *stageWorker[E]) revoke(partitions []int32) {
	for _, id := range partitions {
		delete(w.owned, id)
		w.leases.revoke(id)
	}
}

func (w *stageWorker[E]) wakeAt() time.Time {
	var earliest time.Time
	for _, pt := range w.owned {
		earliest = earlier(earliest, pt.wakeAt())
	}
	return earliest
}

func (w *stageWorker[E]) process(ctx context.Context, fetched []kgo.FetchPartition) error {
	records := map[int32][]*kgo.Record{}
	for _, part := range fetched {
		pt, isOwned := w.owned[part.Partition]
		if !isOwned {
			return fmt.Errorf("partition %d is not assigned: %w", part.Partition, errRejoin)
		}
		pt.end = max(pt.end, part.HighWatermark)
		records[pt.id] = append(records[pt.id], part.Records...)
	}
	now := time.Now()
	if err := w.consumer.persist(ctx, func() error { return w.refreshEnds(ctx, now) }); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for id, pt := range w.owned {
		if len(records[id]) > 0 || isDue(pt.wakeAt(), now) || w.timersMustMove(pt, now) {
			work := step[E]{stage: w.stage, partition: pt, lease: w.leases.of(pt)}
			group.Go(func() error {
				return w.consumer.persist(ctx, func() error { return work.run(ctx, records[id]) })
			})
		}
	}
	return group.Wait()
}

func (w *stageWorker[E]) timersMustMove(pt *partition, now time.Time) bool {
	return w.stage.RelativeTimers && pt.clockStepBack(now) > 0
}

// refreshEnds asks the broker where each partition that has a due timer ends, since the timer must wait for
// the records before that. A fetch's high watermark may be stale: it may have come long before it was polled.
func (w *stageWorker[E]) refreshEnds(ctx context.Context, now time.Time) error {
	var due []*partition
	for _, pt := range w.owned {
		if isDue(pt.saved.NextTimer, now) {
			due = append(due, pt)
		}
	}
	if len(due) == 0 {
		return nil
	}
	topic := w.consumer.topic
	ends, err := w.consumer.p.broker.Admin().ListEndOffsets(ctx, topic)
	if err != nil {
		return fmt.Errorf("list end offsets: %w", err)
	}
	for _, pt := range due {
		end, err := topics.OffsetOf(ends, topic, pt.id)
		if err != nil {
			return err
		}
		pt.end = max(pt.end, end)
		pt.endAskedAt = now
	}
	return nil
}

func (w *stageWorker[E]) verify(ctx context.Context) error {
	c := w.consumer
	versions, err := checkpoint.Versions(ctx, c.p.Redis(), c.stage, slices.Collect(maps.Keys(w.owned)))
	if err != nil {
		return err
	}
	bookmarks := map[int32]Bookmark{}
	for id, pt := range w.owned {
		if versions[id] < pt.saved.Version {
			return fmt.Errorf("the state of partition %d went back: %w", id, errRejoin)
		}
		bookmarks[id] = bookmarkOf(pt.saved)
	}
	return c.verifyLog(ctx, bookmarks)
}
