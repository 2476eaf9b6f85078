package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/pipeline/internal/checkpoint"
)

const (
	// maxPollRecords keeps a save short, since Redis serves nobody else meanwhile.
	maxPollRecords = 5_000
	maxFetchBytes  = 1 << 20
	// maxFetchWait bounds how long a newly assigned partition waits behind an idle fetch for the others.
	// Renewing those fetches is most of what an idle process does.
	maxFetchWait = 3 * time.Second
	// sessionTimeout bounds how long a dead process's partitions wait. Brokers allow no shorter one by default.
	sessionTimeout    = 6 * time.Second
	heartbeatInterval = 2 * time.Second
	// rebalanceTimeout bounds how long a group waits for a process that dies while it is joining.
	rebalanceTimeout = 15 * time.Second
	// shutdownGrace is how long the current batch may take once the stage must stop.
	shutdownGrace = 5 * time.Second
	// recommitInterval is how soon an idle stage tries a failed commit again.
	recommitInterval = 500 * time.Millisecond
	// maxTimerWait bounds a sleep until a timer. Timers follow the wall clock, which may step meanwhile.
	maxTimerWait = time.Second
	// maxRefusals is how often in a row the group may refuse a client before a new one is tried.
	maxRefusals = 3
)

// session is one Kafka client's membership of a stage's consumer group.
// Sessions share no lock, so a new one can begin while the last one hangs.
type session struct {
	*consumer
	// refusals counts the group's errors since the last assignment.
	refusals atomic.Int32

	// mu orders the group's callbacks with the loop's calls to the worker.
	mu            sync.Mutex
	worker        worker
	interruptPoll context.CancelFunc
	// uncommitted holds each partition's last finished record, until the group has its offset.
	uncommitted map[int32]*kgo.Record
}

func newSession(c *consumer, w worker) *session {
	return &session{consumer: c, worker: w, interruptPoll: func() {}, uncommitted: map[int32]*kgo.Record{}}
}

// run polls, processes and commits until ctx ends. The current batch then has shutdownGrace to finish.
func (s *session) run(ctx context.Context) error {
	batchCtx, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, abandon) })()

	client, err := s.p.broker.NewKafkaClient(append(s.groupOptions(ctx), kgo.WithContext(batchCtx))...)
	if err != nil {
		return err
	}
	defer client.CloseAllowingRebalance()

	pacer := pacer{pace: s.pace}
	poll := func(ctx context.Context) ([]kgo.FetchPartition, error) { return s.poll(ctx, client) }
	for ctx.Err() == nil {
		fetched, err := pacer.gather(ctx, poll)
		if err != nil {
			return err
		}
		began := time.Now()
		if err := s.process(batchCtx, client, fetched); err != nil {
			return err
		}
		client.AllowRebalance()
		if len(fetched) > 0 {
			pacer.noteBatch(began, time.Since(began))
			s.watchdog.noteBatch(time.Since(began), s.p.opts.StallAfter)
		}
	}
	return nil
}

// poll waits for records, the worker's next timer, a new assignment or the time to commit again.
func (s *session) poll(ctx context.Context, client *kgo.Client) ([]kgo.FetchPartition, error) {
	pollCtx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	s.mu.Lock()
	s.interruptPoll = interrupt
	wakeAt := s.worker.wakeAt()
	if len(s.uncommitted) > 0 {
		wakeAt = earlier(wakeAt, time.Now().Add(recommitInterval))
	}
	s.mu.Unlock()
	if !wakeAt.IsZero() {
		// A poll whose context has ended returns nothing, so overdue timers would starve the records.
		wait := min(max(time.Until(wakeAt), time.Millisecond), maxTimerWait)
		defer time.AfterFunc(wait, interrupt).Stop()
	}

	var fetched []kgo.FetchPartition
	var fatal error
	client.PollRecords(pollCtx, maxPollRecords).EachPartition(func(partition kgo.FetchTopicPartition) {
		if err := partition.Err; err != nil && !errors.Is(err, pollCtx.Err()) {
			fatal = cmp.Or(fatal, s.pollFailed(err))
		}
		if len(partition.Records) > 0 {
			fetched = append(fetched, partition.FetchPartition)
		}
	})
	return fetched, fatal
}

// pollFailed gives an error if the session must end. The client retries all else by itself.
func (s *session) pollFailed(err error) error {
	if errors.Is(err, checkpoint.ErrDiverged) {
		return err
	}
	s.warn("reading from the broker failed", "cause", err)
	if !isGroupRefusal(err) {
		return nil
	}
	refusals := s.refusals.Add(1)
	if refusals >= maxRefusals {
		return fmt.Errorf("%w: its group keeps refusing it: %w", errStuck, err)
	}
	return nil
}

// isGroupRefusal reports whether the group's coordinator refused the client with an error that is not transient.
func isGroupRefusal(err error) bool {
	_, isOfGroup := errors.AsType[*kgo.ErrGroupSession](err)
	refusal, isRefusal := errors.AsType[*kerr.Error](err)
	return isOfGroup && isRefusal && !refusal.Retriable
}

func (s *session) process(ctx context.Context, client *kgo.Client, fetched []kgo.FetchPartition) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	began := time.Now()
	for _, partition := range fetched {
		s.setLag(partition, partition.Records[0].Offset)
	}
	if err := s.worker.process(ctx, fetched); err != nil {
		return err
	}
	for _, partition := range fetched {
		last := lastRecord(partition)
		s.uncommitted[partition.Partition] = last
		s.setLag(partition, last.Offset+1)
		s.p.metrics.records.WithLabelValues(s.stage).Add(float64(len(partition.Records)))
	}
	s.commit(ctx, client)
	if len(fetched) > 0 {
		s.p.metrics.batchSeconds.WithLabelValues(s.stage).Observe(time.Since(began).Seconds())
	}
	return nil
}

func lastRecord(partition kgo.FetchPartition) *kgo.Record {
	return partition.Records[len(partition.Records)-1]
}

func (s *session) setLag(partition kgo.FetchPartition, next int64) {
	lag := s.p.metrics.lag.WithLabelValues(s.stage, strconv.Itoa(int(partition.Partition)))
	lag.Set(float64(partition.HighWatermark - next))
}

// commit does not retry, but leaves a failure to the next turn of the loop.
// The cure may be a rebalance, and that cannot begin until this turn ends.
func (s *session) commit(ctx context.Context, client *kgo.Client) {
	if len(s.uncommitted) == 0 {
		return
	}
	if err := client.CommitRecords(ctx, slices.Collect(maps.Values(s.uncommitted))...); err == nil {
		clear(s.uncommitted)
	} else if ctx.Err() == nil {
		s.warn("committing offsets failed", "cause", err)
	}
}

// groupOffsets is where partitions start, by topic.
type groupOffsets = map[string]map[int32]kgo.Offset

func (s *session) groupOptions(running context.Context) []kgo.Opt {
	opts := []kgo.Opt{
		kgo.ConsumerGroup(s.p.broker.Group(s.stage)),
		kgo.ConsumeTopics(s.topic),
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
			// The loop waits for this callback, so the callback must end when the stage does, even if it is stuck.
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(running, cancel)()
			return offsets, s.assigned(ctx, offsets[s.topic])
		}),
		kgo.WithHooks(&s.membership),
		kgo.OnPartitionsRevoked(s.revoked),
		kgo.OnPartitionsLost(s.revoked),
	}
	if s.p.opts.Instance != "" {
		opts = append(opts, kgo.InstanceID(s.p.opts.Instance))
	}
	return opts
}

func (s *session) assigned(ctx context.Context, offsets map[int32]kgo.Offset) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.interruptPoll()
	s.refusals.Store(0)
	return s.persist(ctx, func() error { return s.worker.assign(ctx, offsets) })
}

func (s *session) revoked(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.worker.revoke(partitions[s.topic])
	for _, partition := range partitions[s.topic] {
		delete(s.uncommitted, partition)
		s.p.metrics.lag.DeleteLabelValues(s.stage, strconv.Itoa(int(partition)))
	}
}
