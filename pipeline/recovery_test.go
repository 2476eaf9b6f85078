package pipeline_test

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pricetide/pricetide/pipeline"
)

// refuseCommits makes the broker refuse commits until allow is called.
func (f *fixture) refuseCommits() (refused *atomic.Int32, allow func()) {
	var allowed atomic.Bool
	refused = &atomic.Int32{}
	cluster := f.cluster
	cluster.ControlKey(kmsg.OffsetCommit.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		if allowed.Load() {
			return nil, nil, false
		}
		cluster.KeepControl()
		response := request.ResponseKind().(*kmsg.OffsetCommitResponse)
		for _, topic := range request.(*kmsg.OffsetCommitRequest).Topics {
			reply := kmsg.OffsetCommitResponseTopic{Topic: topic.Topic, TopicID: topic.TopicID}
			for _, partition := range topic.Partitions {
				reply.Partitions = append(reply.Partitions,
					kmsg.OffsetCommitResponseTopicPartition{Partition: partition.Partition, ErrorCode: kerr.RebalanceInProgress.Code})
			}
			response.Topics = append(response.Topics, reply)
		}
		refused.Add(1)
		return response, nil, true
	})
	return refused, func() { allowed.Store(true) }
}

// backUp notes the tested stage's keys, and gives a function that puts Redis back to them.
func (f *fixture) backUp() (restore func()) {
	const pattern = "pt:stage:{" + stageName + ":*"
	dumps := map[string]string{}
	for _, key := range f.redis.Keys(f.ctx, pattern).Val() {
		dumps[key] = f.redis.Dump(f.ctx, key).Val()
	}
	return func() {
		pipe := f.redis.TxPipeline()
		pipe.Del(f.ctx, f.redis.Keys(f.ctx, pattern).Val()...)
		for key, dump := range dumps {
			pipe.Restore(f.ctx, key, 0, dump)
		}
		_, err := pipe.Exec(f.ctx)
		f.must(err)
	}
}

func (f *fixture) expectError(err error, want string) {
	f.t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		f.t.Fatalf("got the error %v, want one with %q", err, want)
	}
}

func TestLostCommitIsMadeUp(t *testing.T) {
	for name, restarts := range map[string]bool{"by the same owner": false, "by the next owner": true} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			refused, allow := f.refuseCommits()
			positions := f.publish(watch(1, 1))
			stop := f.run(counter())
			f.eventually("a commit", func() bool { return refused.Load() > 0 })
			if restarts {
				stop()
				f.run(counter())
			}
			allow()
			f.await(positions)
			f.expectCounts(1)
		})
	}
}

func TestOutboxOutlivesItsOwner(t *testing.T) {
	f := newFixture(t)
	doomed, saved := f.connect(""), make(chan struct{})
	f.publish(watch(1, 1))
	stop := f.runIn(doomed, counter(func(_ context.Context, batch *watchBatch) error {
		batch.Tx.AfterSave(func() {
			doomed.toBroker.cut()
			close(saved)
		})
		return nil
	}))
	receive(f, saved)
	withOutbox := f.backUp()
	stop() // Without a broker, this is the end of the grace period.

	alerts := f.downstream()
	stop = f.run(counter())
	alerts.expect(t, 1)
	stop()

	// The next owner finds the outbox again, as if the last had died before clearing it.
	withOutbox()
	f.run(counter())
	f.feed(watch(1, 2))
	f.read(pipeline.Alerts.Name(), 3)
	alerts.expect(t, 1, 2)
	f.expectCounts(2)
}

func TestRedisThatTrailsRewinds(t *testing.T) {
	for name, restarts := range map[string]bool{"while running": false, "while stopped": true} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			alerts := f.downstream()
			stop := f.run(counter())
			f.feed(watch(1, 1))
			restore := f.backUp()
			f.feed(watch(1, 2), watch(1, 3))
			if restarts {
				stop()
			}
			restore()
			if restarts {
				f.run(counter())
			}
			f.feed(watch(1, 4))
			f.expectCounts(4)
			f.eventually("the new alert", func() bool { return slices.Contains(alerts.all(), 4) })
		})
	}
}

func TestOutputsAfterALostTimerBatchAreNotRepeats(t *testing.T) {
	f := newFixture(t)
	var nextID atomic.Uint64
	backedUp := newGate()
	stage := watchStage{Name: stageName, Input: pipeline.Watches, Handle: func(ctx context.Context, batch *watchBatch) error {
		if len(batch.Records) > 0 {
			batch.Tx.SetTimer("once", time.Now())
			return nil
		}
		backedUp.pass(ctx)
		pipeline.Alerts.Emit(batch.Tx, alert(nextID.Add(1)))
		return nil
	}}
	alerts := f.downstream()
	f.publish(watch(1, 1))
	stop := f.run(stage)
	receive(f, backedUp.reached)
	restore := f.backUp()
	backedUp.open()
	alerts.expect(t, 1)
	stop()

	restore()
	f.run(stage)
	alerts.expect(t, 1, 2)
}

func TestLostServerIsAClearError(t *testing.T) {
	const noState = "Redis has no state for partition"
	t.Run("Redis wiped while running", func(t *testing.T) {
		f := newFixture(t)
		_, ended := f.start(f.process, counter())
		f.feed(watch(1, 1))
		f.must(f.redis.FlushAll(f.ctx).Err())
		f.publish(watch(1, 2))
		f.expectError(receive(f, ended), noState)
		f.expectCounts(0)
	})
	for name, test := range map[string]struct {
		lose func(*fixture)
		want string
	}{
		"Redis wiped": {func(f *fixture) { f.must(f.redis.FlushAll(f.ctx).Err()) }, noState},
		"broker replaced by one with more records": {func(f *fixture) {
			f.newBroker()
			f.publish(watch(1, 1), watch(1, 2))
		}, "topic watches lacks records that Redis has seen"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			stop := f.run(counter())
			f.feed(watch(1, 1))
			stop()
			test.lose(f)
			f.expectError(counter().Run(f.ctx, f.p), test.want)
		})
	}
}

func TestUnreachableServerIsRetried(t *testing.T) {
	for name, pick := range map[string]func(*process) *wire{
		"redis":  func(p *process) *wire { return &p.toRedis },
		"broker": func(p *process) *wire { return &p.toBroker },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			worker, wasCut := f.connect(""), make(chan struct{})
			cut := sync.OnceFunc(func() {
				pick(worker).cut()
				close(wasCut)
			})
			f.publish(watch(1, 1))
			f.runIn(worker, counter(func(context.Context, *watchBatch) error { cut(); return nil }))
			receive(f, wasCut)
			positions := f.publish(watch(1, 2))
			time.Sleep(200 * time.Millisecond) // The outage.
			f.expectError(worker.p.Ping(f.ctx), name+":")
			pick(worker).mend()

			f.await(positions)
			f.expectCounts(2)
			f.downstream().expect(t, 1, 2)
		})
	}
}

func TestShutdownFinishesTheCurrentBatch(t *testing.T) {
	f := newFixture(t)
	busy := newGate()
	positions := f.publish(watch(1, 1))
	cancel, ended := f.start(f.process, counter(func(ctx context.Context, _ *watchBatch) error {
		busy.pass(ctx)
		return ctx.Err()
	}))
	receive(f, busy.reached)
	cancel()
	busy.open()
	f.must(receive(f, ended))
	f.await(positions)
	f.expectCounts(1)
	f.downstream().expect(t, 1)
}

func TestShutdownDoesNotWaitForRedisToComeBack(t *testing.T) {
	f := newFixture(t)
	f.toRedis.cut()
	cancel, ended := f.start(f.process, counter())
	f.awaitRetry()
	cancel()
	f.must(receive(f, ended))
}

func TestAFullRedisIsNamedAndWaitedFor(t *testing.T) {
	f := newFixture(t)
	var log journal[bool]
	p, err := pipeline.Connect(f.ctx, pipeline.Options{Kafka: []kgo.Opt{f.seeds()}, Redis: f.redis, Logger: slog.New(slog.NewTextHandler(writerFunc(func(line []byte) {
		log.add(bytes.Contains(line, []byte("OOM")))
	}), nil))})
	f.must(err)
	t.Cleanup(p.Close)
	fill := sync.OnceFunc(func() { f.redis.ConfigSet(f.ctx, "maxmemory", "1") })
	positions := f.publish(watch(1, 1))
	f.runIn(&process{p: p}, counter(func(context.Context, *watchBatch) error { fill(); return nil }))
	log.expect(t, true)

	f.must(f.redis.ConfigSet(f.ctx, "maxmemory", "0").Err())
	f.await(positions)
	f.expectCounts(1)
}

type writerFunc func([]byte)

func (w writerFunc) Write(p []byte) (int, error) {
	w(p)
	return len(p), nil
}
