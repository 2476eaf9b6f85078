package pipeline

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/base/deadletter"
	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/pipeline/internal/checkpoint"
)

// The loop has three layers. A consumer lasts as long as Run, and starts one session after another.
// A session is one Kafka client in the consumer group: it polls, passes the records to a worker, and commits.
// The worker is a stageWorker or a sinkWorker, inside wrappers that add sweeps, bookmarks and verification.

// abandonAfter is how long to wait for a session to end. A session whose handler hangs is then abandoned.
const abandonAfter = shutdownGrace + 2*time.Second

var (
	// errRejoin ends a session whose position can no longer be trusted. The next one finds its position anew.
	errRejoin = errors.New("the stored offset is behind the records in hand")
	// errStuck ends a session that makes no progress, whatever the cause.
	errStuck = errors.New("the stage makes no progress")
)

// worker is what differs between a Sink and a Stage. Its methods are never called concurrently.
type worker interface {
	// assign takes on partitions, and may change the offsets at which they start.
	assign(ctx context.Context, offsets map[int32]kgo.Offset) error
	revoke(partitions []int32)
	// wakeAt gives the time at which process must run even without records, or zero.
	wakeAt() time.Time
	// process returns nil only when every record's effects are durable.
	process(ctx context.Context, fetched []kgo.FetchPartition) error
}

// consumer runs one Sink or Stage in this process.
type consumer struct {
	p     *Pipeline
	stage string
	// input is the name of the topic that is read, and topic is that name with the prefix.
	input, topic string
	pace         time.Duration
	deadLetters  deadletter.Writer

	session    atomic.Pointer[session]
	watchdog   watchdog
	membership membership
}

func (p *Pipeline) newConsumer(stage, input string) *consumer {
	p.metrics.expose(stage)
	return &consumer{
		p:           p,
		stage:       stage,
		input:       input,
		topic:       p.broker.FullName(input),
		deadLetters: deadletter.Writer{Client: p.broker, Stage: stage, Input: input},
	}
}

// run starts a new session whenever one is stuck or must rejoin. It returns nil once ctx ends.
func (c *consumer) run(ctx context.Context, newWorker func() worker) error {
	c.p.progress.FollowLocal(c.stage, c.input)
	for {
		err := c.supervise(ctx, newSession(c, newWorker()))
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // A batch that was cut short is uncommitted, and comes again.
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

// persist calls try until it succeeds, ctx ends, or the error is one that trying again cannot cure.
func (c *consumer) persist(ctx context.Context, try func() error) error {
	failed := func(err error, isNew bool) {
		c.p.metrics.retries.WithLabelValues(c.stage).Inc()
		if isNew {
			c.p.Logger().Warn("a batch failed and will be retried", "stage", c.stage, "cause", err)
		}
	}
	return retry.Persist(ctx, func(context.Context) error { return try() }, failed, errRejoin, checkpoint.ErrDiverged)
}

// moveCommitBack makes the session commit an earlier offset. A commit among lost records would hide the lag.
// Only a worker's assign may call it, since the session's lock is then held.
func (c *consumer) moveCommitBack(partition int32, next int64) {
	const noLeaderEpoch = -1
	last := &kgo.Record{Topic: c.topic, Partition: partition, Offset: next - 1, LeaderEpoch: noLeaderEpoch}
	c.session.Load().uncommitted[partition] = last
}

// warn logs a message at most once a minute. It is for faults that may recur many times a second.
func (c *consumer) warn(message string, args ...any) {
	c.p.broker.Warn(c.stage, message, append([]any{"stage", c.stage}, args...)...)
}

func (c *consumer) countDeadLetters(count int) {
	if count > 0 {
		c.p.metrics.deadLetters.WithLabelValues(c.stage).Add(float64(count))
		c.warn("unusable records were set aside; `pricetide tail dead-letters` shows why", "records", count)
	}
}
