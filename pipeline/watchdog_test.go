package pipeline_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pricetide/pricetide/internal/base/progress"
	"github.com/pricetide/pricetide/internal/base/topics"
	"github.com/pricetide/pricetide/pipeline"
)

// newQuickStallFixture has a process that counts one second without progress as a stall.
func newQuickStallFixture(t *testing.T) *fixture {
	f := newFixture(t)
	f.process = &process{metrics: prometheus.NewRegistry()}
	var err error
	f.p, err = pipeline.Connect(f.ctx, pipeline.Options{
		Kafka: []kgo.Opt{f.seeds()}, Redis: f.redis, Instance: "quick-stall", StallAfter: time.Second,
		Logger: slog.New(slog.NewTextHandler(t.Output(), nil)), Metrics: f.metrics,
	})
	f.must(err)
	t.Cleanup(f.p.Close)
	return f
}

func (f *fixture) progress() progress.Progress {
	stages, err := progress.Of(f.p).Stages(f.ctx)
	f.must(err)
	return stages[stageName]
}

func (f *fixture) checkWrites() error {
	return topics.Of(f.p).CheckWrites(f.ctx, progress.Of(f.p).Interval())
}

func TestAHandlerThatHangsIsLeftBehind(t *testing.T) {
	f := newQuickStallFixture(t)
	var calls atomic.Int32
	never := make(chan struct{})
	defer close(never)
	f.run(counter(func(context.Context, *watchBatch) error {
		if calls.Add(1) == 1 {
			<-never
		}
		return nil
	}))
	positions := f.publish(watch(1, 1))
	f.eventually("the stall to show", func() bool { return f.progress().Stalled })
	f.await(positions)
	f.expectCounts(1)
	f.eventually("the stall to end", func() bool { return !f.progress().Stalled })
}

func TestATimerThatHangsIsAStallToo(t *testing.T) {
	f := newQuickStallFixture(t)
	fired, hung := &journal[string]{}, atomic.Bool{}
	stage := expirer(fired)
	handle := stage.Handle
	stage.Handle = func(ctx context.Context, batch *watchBatch) error {
		if len(batch.Timers) > 0 && !hung.Swap(true) {
			<-ctx.Done()
			return ctx.Err()
		}
		return handle(ctx, batch)
	}
	f.run(stage)
	f.feed(expiring(1, time.Now()))
	f.eventually("the timer", func() bool { return len(fired.all()) == 1 })
}

// memberOf identifies a client: the broker gives each a new id.
func memberOf(request kmsg.Request) string { return request.(*kmsg.SyncGroupRequest).MemberID }

func TestAMemberThatGetsNoPartitionsJoinsAnew(t *testing.T) {
	for name, code := range map[string]int16{"it is refused": kerr.InconsistentGroupProtocol.Code, "it is forgotten": 0} {
		t.Run(name, func(t *testing.T) {
			f := newQuickStallFixture(t)
			var unlucky string
			f.cluster.ControlKey(kmsg.SyncGroup.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
				f.cluster.KeepControl()
				if unlucky == "" {
					unlucky = memberOf(request)
				}
				if memberOf(request) != unlucky {
					return nil, nil, false
				}
				response := request.ResponseKind().(*kmsg.SyncGroupResponse)
				response.ErrorCode = code
				response.MemberAssignment = new(kmsg.ConsumerMemberAssignment).AppendTo(nil)
				return response, nil, true
			})
			f.run(counter())
			f.feed(watch(1, 1))
			f.expectCounts(1)
			if f.metric("restarts_total") == 0 {
				t.Error("no restart was counted")
			}
		})
	}
}

func TestNeitherIdlenessNorAMovingBacklogIsAStall(t *testing.T) {
	f := newQuickStallFixture(t)
	progress.Of(f.p).Follow(stageName, pipeline.Watches.Name())
	admin := f.client(kgo.ConsumerGroup("pricetide."+stageName), kgo.ConsumeTopics("watches"), kgo.DisableAutoCommit())
	look := func(want int64) {
		time.Sleep(progress.Of(f.p).Interval())
		if got := f.progress(); got.Waiting > 0 || got.Records != want {
			t.Fatalf("got %+v, want %d records and no wait", got, want)
		}
	}
	const backlog = 8
	for range backlog {
		look(0)
	}
	for id := range uint64(backlog) {
		f.publish(watch(1, id+1))
	}
	for left := int64(backlog - 1); left >= 0; left-- {
		f.must(admin.CommitRecords(f.ctx, admin.PollRecords(f.ctx, 1).Records()...))
		look(left)
	}
}

func TestABrokerThatRefusesWritesIsNamedUntilItTakesThem(t *testing.T) {
	f := newQuickStallFixture(t)
	f.publish(watch(1, 1))
	var takesWrites atomic.Bool
	f.cluster.ControlKey(kmsg.Produce.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		f.cluster.KeepControl()
		if takesWrites.Load() {
			return nil, nil, false
		}
		response := request.ResponseKind().(*kmsg.ProduceResponse)
		for _, topic := range request.(*kmsg.ProduceRequest).Topics {
			reply := kmsg.ProduceResponseTopic{Topic: topic.Topic, TopicID: topic.TopicID}
			for _, partition := range topic.Partitions {
				refusal := kmsg.NewProduceResponseTopicPartition()
				refusal.Partition, refusal.ErrorCode = partition.Partition, kerr.KafkaStorageError.Code
				reply.Partitions = append(reply.Partitions, refusal)
			}
			response.Topics = append(response.Topics, reply)
		}
		return response, nil, true
	})
	f.must(f.checkWrites())
	brief, cancel := context.WithTimeout(f.ctx, 500*time.Millisecond)
	defer cancel()
	if _, err := pipeline.Watches.Publish(brief, f.p, watch(1, 2)); err == nil {
		t.Fatal("the write got through")
	}
	f.eventually("the broker's reason", func() bool {
		err := f.checkWrites()
		return errors.Is(err, topics.ErrWritesRefused) && strings.Contains(err.Error(), "KAFKA_STORAGE_ERROR")
	})
	takesWrites.Store(true)
	f.eventually("the refusal to end", func() bool { return f.checkWrites() == nil })
}

func TestALeaseEndsWhenItsPartitionMoves(t *testing.T) {
	f := newFixture(t)
	leases := &journal[*pipeline.Lease]{}
	f.run(counter(func(_ context.Context, batch *watchBatch) error {
		leases.add(batch.Lease)
		return nil
	}))
	for item := range uint64(10) {
		f.feed(watch(item+1, 1))
	}
	held := func() int {
		distinct := map[*pipeline.Lease]bool{}
		for _, lease := range leases.all() {
			if lease.Held() {
				distinct[lease] = true
			}
		}
		return len(distinct)
	}
	if held() != partitions {
		t.Fatalf("%d leases are held, want %d", held(), partitions)
	}
	f.runIn(f.connect(""), counter())
	f.eventually("one lease to end", func() bool { return held() == partitions-1 })
}
