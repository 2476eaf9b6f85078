package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/patience"
)

const (
	// maxPollRecords keeps a save short, since Redis serves nobody else meanwhile.
	maxPollRecords = 5_000
	maxFetchBytes  = 1 << 20
	// maxFetchWait bounds how long a newly assigned partition waits behind an idle fetch for the others.
	// Renewing those fetches is most of what an idle process does.
	maxFetchWait = 3 * time.Second
	// sessionTimeout is the shortest that brokers allow by default. It bounds how long a dead worker's partitions wait.
	sessionTimeout    = 6 * time.Second
	heartbeatInterval = 2 * time.Second
	// rebalanceTimeout bounds how long a group waits for a worker that dies while it is joining.
	rebalanceTimeout = 15 * time.Second
	// shutdownGrace is how long the batch in hand may take once the stage is told to stop.
	shutdownGrace = 5 * time.Second
	// recommitInterval is how soon an idle stage tries a failed commit again.
	recommitInterval = 500 * time.Millisecond
)

var (
	// errRejoin ends a session whose position can no longer be trusted.
	errRejoin = errors.New("the stored offset is behind the records in hand")
	// errDiverged stops a stage for good: carrying on would repeat or lose alerts.
	errDiverged = errors.New("the broker and Redis do not belong together")
)

// worker is what differs between a Sink and a Stage. Its methods are never called concurrently.
type worker interface {
	// assign may move the offsets at which newly owned partitions start.
	assign(ctx context.Context, offsets map[int32]kgo.Offset) error
	revoke(partitions []int32)
	// wakeAt gives the time at which process must run even without records, or zero.
	wakeAt() time.Time
	// process returns nil only when every record's effects are durable.
	process(ctx context.Context, fetched []kgo.FetchPartition) error
}

// consumer is the poll, process and commit loop of one stage.
type consumer struct {
	p     *Pipeline
	stage string
	topic string
	pace  time.Duration

	// mu orders the group's callbacks with the loop's calls to the worker.
	mu            sync.Mutex
	worker        worker
	interruptPoll context.CancelFunc
	// uncommitted holds each partition's last finished record, until the group has its offset.
	uncommitted map[int32]*kgo.Record
}

func (p *Pipeline) newConsumer(stage, topic string) *consumer {
	p.metrics.expose(stage)
	return &consumer{p: p, stage: stage, topic: p.opts.TopicPrefix + topic, interruptPoll: func() {}}
}

// run returns nil once ctx ends.
func (c *consumer) run(ctx context.Context, newWorker func() worker) error {
	for {
		c.worker, c.uncommitted = newWorker(), map[int32]*kgo.Record{}
		err := c.session(ctx)
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // What was cut short is uncommitted, and comes again.
		case errors.Is(err, errRejoin):
			c.p.Logger().Warn("rejoining the consumer group", "stage", c.stage, "cause", err)
		default:
			return fmt.Errorf("stage %s: %w", c.stage, err)
		}
	}
}

func (c *consumer) session(ctx context.Context) error {
	batchCtx, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, abandon) })()

	client, err := c.p.newClient(append(c.groupOptions(ctx), kgo.WithContext(batchCtx))...)
	if err != nil {
		return err
	}
	defer client.CloseAllowingRebalance()

	pacer := pacer{pace: c.pace}
	for ctx.Err() == nil {
		fetched, err := pacer.gather(ctx, func(ctx context.Context) ([]kgo.FetchPartition, error) { return c.poll(ctx, client) })
		if err != nil {
			return err
		}
		began := time.Now()
		if err := c.process(batchCtx, client, fetched); err != nil {
			return err
		}
		client.AllowRebalance()
		if len(fetched) > 0 {
			pacer.note(began, time.Since(began))
		}
	}
	return nil
}

// poll waits for records, the worker's next timer, a new assignment or the time to commit again.
func (c *consumer) poll(ctx context.Context, client *kgo.Client) ([]kgo.FetchPartition, error) {
	pollCtx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	c.mu.Lock()
	c.interruptPoll = interrupt
	wakeAt := c.worker.wakeAt()
	if len(c.uncommitted) > 0 {
		wakeAt = earlier(wakeAt, time.Now().Add(recommitInterval))
	}
	c.mu.Unlock()
	if !wakeAt.IsZero() {
		// A poll whose context has ended returns nothing, so overdue timers would starve the records.
		defer time.AfterFunc(max(time.Until(wakeAt), time.Millisecond), interrupt).Stop()
	}

	var fetched []kgo.FetchPartition
	var fatal error
	client.PollRecords(pollCtx, maxPollRecords).EachPartition(func(partition kgo.FetchTopicPartition) {
		switch err := partition.Err; {
		case errors.Is(err, errDiverged):
			fatal = err
		case err != nil && !errors.Is(err, pollCtx.Err()):
			c.p.Logger().Warn("reading from the broker failed", "stage", c.stage, "cause", err)
		}
		if len(partition.Records) > 0 {
			fetched = append(fetched, partition.FetchPartition)
		}
	})
	return fetched, fatal
}

func (c *consumer) process(ctx context.Context, client *kgo.Client, fetched []kgo.FetchPartition) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	began := time.Now()
	for _, partition := range fetched {
		c.setLag(partition, partition.Records[0].Offset)
	}
	if err := c.worker.process(ctx, fetched); err != nil {
		return err
	}
	for _, partition := range fetched {
		last := lastRecord(partition)
		c.uncommitted[partition.Partition] = last
		c.setLag(partition, last.Offset+1)
		c.p.metrics.records.WithLabelValues(c.stage).Add(float64(len(partition.Records)))
	}
	c.commit(ctx, client)
	if len(fetched) > 0 {
		c.p.metrics.batchSeconds.WithLabelValues(c.stage).Observe(time.Since(began).Seconds())
	}
	return nil
}

// commit leaves a failure to the next turn of the loop: the cure may be a rebalance, which waits for this one.
func (c *consumer) commit(ctx context.Context, client *kgo.Client) {
	if len(c.uncommitted) == 0 {
		return
	}
	if err := client.CommitRecords(ctx, slices.Collect(maps.Values(c.uncommitted))...); err == nil {
		clear(c.uncommitted)
	} else if ctx.Err() == nil {
		c.p.Logger().Warn("committing offsets failed", "stage", c.stage, "cause", err)
	}
}

// groupOffsets is where partitions start, by topic.
type groupOffsets = map[string]map[int32]kgo.Offset

func (c *consumer) groupOptions(running context.Context) []kgo.Opt {
	opts := []kgo.Opt{
		kgo.ConsumerGroup(c.p.group(c.stage)),
		kgo.ConsumeTopics(c.topic),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.DisableAutoCommit(),
		kgo.BlockRebalanceOnPoll(),
		kgo.KeepControlRecords(), // They take offsets, which a stage must pass to count as caught up.
		kgo.FetchMaxBytes(maxFetchBytes),
		kgo.FetchMaxWait(maxFetchWait),
		kgo.SessionTimeout(sessionTimeout),
		kgo.RebalanceTimeout(rebalanceTimeout),
		kgo.HeartbeatInterval(heartbeatInterval),
		kgo.AdjustFetchOffsetsFn(func(ctx context.Context, offsets groupOffsets) (groupOffsets, error) {
			// The loop waits for an assignment, so one that is stuck must end when the stage does.
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(running, cancel)()
			return offsets, c.assigned(ctx, offsets[c.topic])
		}),
		kgo.OnPartitionsRevoked(c.revoked),
		kgo.OnPartitionsLost(c.revoked),
	}
	if c.p.opts.Instance != "" {
		opts = append(opts, kgo.InstanceID(c.p.opts.Instance))
	}
	return opts
}

func (c *consumer) assigned(ctx context.Context, offsets map[int32]kgo.Offset) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.interruptPoll()
	return c.persist(ctx, func() error { return c.worker.assign(ctx, offsets) })
}

func (c *consumer) revoked(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.worker.revoke(partitions[c.topic])
	for _, partition := range partitions[c.topic] {
		delete(c.uncommitted, partition)
		c.p.metrics.lag.DeleteLabelValues(c.stage, strconv.Itoa(int(partition)))
	}
}

// persist tries until it succeeds, ctx ends, or the error is one that trying again cannot cure.
func (c *consumer) persist(ctx context.Context, try func() error) error {
	return patience.Persist(ctx, func(context.Context) error { return try() }, func(err error, isNew bool) {
		c.p.metrics.retries.WithLabelValues(c.stage).Inc()
		if isNew {
			c.p.Logger().Warn("a batch failed and will be retried", "stage", c.stage, "cause", err)
		}
	}, errRejoin, errDiverged)
}

func (c *consumer) setLag(partition kgo.FetchPartition, next int64) {
	c.p.metrics.lag.WithLabelValues(c.stage, strconv.Itoa(int(partition.Partition))).Set(float64(partition.HighWatermark - next))
}

func lastRecord(partition kgo.FetchPartition) *kgo.Record {
	return partition.Records[len(partition.Records)-1]
}

// carriesEvent is false for transaction markers and tombstones.
func carriesEvent(record *kgo.Record) bool {
	return !record.Attrs.IsControl() && record.Value != nil
}

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
