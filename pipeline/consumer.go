package pipeline

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/base/retry"
)

// abandonAfter is how long a session that was told to end is waited for. One whose handler hangs is left behind.
const abandonAfter = shutdownGrace + 2*time.Second

var (
	// errRejoin ends a session whose position can no longer be trusted.
	errRejoin = errors.New("the stored offset is behind the records in hand")
	// errStuck ends a session that gets nowhere, whatever the cause.
	errStuck = errors.New("the stage makes no progress")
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

// consumer runs one stage in this process, in one session of its consumer group after another.
type consumer struct {
	p     *Pipeline
	stage string
	topic string
	pace  time.Duration

	session    atomic.Pointer[session]
	watchdog   watchdog
	membership membership
}

func (p *Pipeline) newConsumer(stage, topic string) *consumer {
	p.metrics.expose(stage)
	return &consumer{p: p, stage: stage, topic: p.opts.TopicPrefix + topic}
}

// run returns nil once ctx ends.
func (c *consumer) run(ctx context.Context, newWorker func() worker) error {
	c.p.progress.follow(c.stage, input{topic: c.topic, local: true})
	for {
		err := c.supervise(ctx, newSession(c, newWorker()))
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // What was cut short is uncommitted, and comes again.
		case errors.Is(err, errStuck):
			c.p.metrics.restarts.WithLabelValues(c.stage).Inc()
			c.warn("the stage is stuck, and joins its group anew", "cause", err)
			c.dropStaticMember(ctx)
		case errors.Is(err, errRejoin):
			c.p.Logger().Warn("rejoining the consumer group", "stage", c.stage, "cause", err)
		default:
			return fmt.Errorf("stage %s: %w", c.stage, err)
		}
	}
}

// supervise runs a session until it fails, ctx ends or the watchdog finds it stuck.
func (c *consumer) supervise(ctx context.Context, s *session) error {
	c.session.Store(s)
	defer c.membership.end()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(c.awaitStall(ctx)) }()

	ended := make(chan error, 1)
	go func() { ended <- s.run(ctx) }()
	select {
	case err := <-ended:
		stop(err)
	case <-ctx.Done():
		select {
		case <-ended: //nolint:errcheck // The cause of ctx says why it ended.
		case <-time.After(abandonAfter):
			c.warn("a batch hangs and is left behind")
		}
	}
	return context.Cause(ctx)
}

// warn logs what may happen many times a second, once a minute.
func (c *consumer) warn(message string, args ...any) {
	c.p.warnings.log(c.stage, message, append([]any{"stage", c.stage}, args...)...)
}

// persist tries until it succeeds, ctx ends, or the error is one that trying again cannot cure.
func (c *consumer) persist(ctx context.Context, try func() error) error {
	return retry.Persist(ctx, func(context.Context) error { return try() }, func(err error, isNew bool) {
		c.p.metrics.retries.WithLabelValues(c.stage).Inc()
		if isNew {
			c.p.Logger().Warn("a batch failed and will be retried", "stage", c.stage, "cause", err)
		}
	}, errRejoin, errDiverged)
}

func (c *consumer) setLag(partition kgo.FetchPartition, next int64) {
	lag := c.p.metrics.lag.WithLabelValues(c.stage, strconv.Itoa(int(partition.Partition)))
	lag.Set(float64(partition.HighWatermark - next))
}

func lastRecord(partition kgo.FetchPartition) *kgo.Record {
	return partition.Records[len(partition.Records)-1]
}

// carriesEvent is false for transaction markers, and for tombstones that hold no deletion.
func carriesEvent(record *kgo.Record) bool {
	return !record.Attrs.IsControl() && payloadOf(record) != nil
}

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
