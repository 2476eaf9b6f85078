package pipeline_test

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/deadletter"
	"github.com/pricetide/pricetide/internal/base/topics"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/pipeline/internal/checkpoint"
	"github.com/pricetide/pricetide/schemas"
)

// bug makes handlers panic at some watches, until it is mended.
type bug struct {
	ids    []uint64
	mended atomic.Bool
}

func (b *bug) meet(records watchRecords) {
	for _, record := range records {
		if !b.mended.Load() && slices.Contains(b.ids, record.Event.GetId()) {
			panic("a bug")
		}
	}
}

// consumers gives a stage and a sink that have the bug, and note the watches that they finish with.
func (b *bug) consumers(done *journal[uint64]) map[string]runner {
	sink := collector(done)
	collect := sink.Handle
	sink.Handle = func(ctx context.Context, records watchRecords) error {
		b.meet(records)
		return collect(ctx, records)
	}
	stage := counter(func(ctx context.Context, batch *watchBatch) error {
		batch.Tx.AfterSave(func() { _ = collect(ctx, batch.Records) })
		batch.Tx.AfterSave(func() { panic("a bug in an effect") })
		b.meet(batch.Records)
		return nil
	})
	return map[string]runner{"stage": stage, "sink": sink}
}

func (f *fixture) replay(want deadletter.ReplayCounts) {
	f.t.Helper()
	got, err := deadletter.Replay(f.ctx, topics.Of(f.p), f.p.Redis(), deadletter.ReplayOptions{})
	f.must(err)
	if got != want {
		f.t.Fatalf("the replay counted %+v, want %+v", got, want)
	}
}

func TestRecordsThatPanicAreSetAsideAndReplayedOnceToTheirStageAlone(t *testing.T) {
	for _, name := range []string{"stage", "sink"} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			flaw, done, others := &bug{ids: []uint64{2, 4, 5}}, &journal[uint64]{}, &journal[uint64]{}
			bystander := collector(others)
			bystander.Name = "bystander"
			positions := f.publish(watch(1, 1), watch(1, 2), watch(1, 3), watch(1, 4), watch(1, 5), watch(1, 6))
			f.run(flaw.consumers(done)[name])
			f.run(bystander)
			f.await(positions)
			done.expect(t, 1, 3, 6)
			for _, letter := range f.read(pipeline.DeadLetters, len(flaw.ids)) {
				if cause := header(letter, "cause"); !strings.HasPrefix(cause, "panic: a bug") || !strings.Contains(cause, "meet") {
					t.Errorf("the cause lacks the panic or its place: %s", cause)
				}
			}

			flaw.mended.Store(true)
			f.feed(watch(1, 4)) // An edit, which the letter must not undo.
			if counts, err := deadletter.Replay(f.ctx, topics.Of(f.p), f.p.Redis(), deadletter.ReplayOptions{DryRun: true}); counts.Replayed != 2 {
				t.Fatalf("a dry run counted %+v, %v", counts, err)
			}
			f.replay(deadletter.ReplayCounts{Replayed: 2, Superseded: 1})
			f.replay(deadletter.ReplayCounts{Earlier: 2, Superseded: 1})
			f.feed(watch(1, 7))
			done.expect(t, 1, 3, 6, 4, 2, 5, 7)
			others.expect(t, 1, 2, 3, 4, 5, 6, 4, 7)
			if name == "stage" {
				f.expectCounts(7)
			}
		})
	}
}

func TestAReplayedRecordOfACompactedTopicKeepsItsOffset(t *testing.T) {
	f := newFixture(t)
	flaw, offsets := &bug{ids: []uint64{1}}, &journal[int64]{}
	f.run(watchSink{Name: stageName, Input: pipeline.Watches, Handle: func(_ context.Context, records watchRecords) error {
		flaw.meet(records)
		offsets.add(records[0].Offset)
		return nil
	}})
	f.feed(watch(1, 1))
	flaw.mended.Store(true)
	f.replay(deadletter.ReplayCounts{Replayed: 1})
	offsets.expect(t, 0)
}

func TestATimerThatPanicsIsSetAsideAndCanBeReplayed(t *testing.T) {
	f := newFixture(t)
	fired, mended := &journal[string]{}, atomic.Bool{}
	stage := expirer(fired)
	handle := stage.Handle
	stage.Handle = func(ctx context.Context, batch *watchBatch) error {
		if slices.Contains(batch.Timers, "2") && !mended.Load() {
			panic("a bug")
		}
		return handle(ctx, batch)
	}
	now := time.Now()
	f.publish(expiring(1, now), expiring(2, now), expiring(3, now))
	f.run(stage)
	fired.expect(t, "1", "3")
	if letter := f.read(pipeline.DeadLetters, 1)[0]; string(letter.Key) != "2" || header(letter, "timer") == "" {
		t.Errorf("the letter for %q has the headers %.100q", letter.Key, letter.Headers)
	}
	mended.Store(true)
	f.replay(deadletter.ReplayCounts{Replayed: 1})
	fired.expect(t, "1", "3", "2")
}

func TestStateThatCannotBeDecodedIsSetAsideAndStartsAfresh(t *testing.T) {
	f := newFixture(t)
	f.run(counter())
	f.feed(watch(1, 1), watch(1, 2))
	table := f.redis.Keys(f.ctx, "*:table:counts").Val()[0]
	f.must(f.redis.HSet(f.ctx, table, "1", "\xff").Err())
	f.feed(watch(1, 3))
	f.expectCounts(1)
	if letter := f.read(pipeline.DeadLetters, 1)[0]; string(letter.Value) != "\xff" || header(letter, "table") != "counts" {
		t.Errorf("the letter with %q has the headers %q", letter.Value, letter.Headers)
	}
	f.replay(deadletter.ReplayCounts{Unusable: 1})
}

func TestAReadingIsJudgedByItsWritersClock(t *testing.T) {
	f := newFixture(t)
	ahead, read := time.Now().Add(time.Hour), &journal[string]{}
	producer := f.client(kgo.DefaultProduceTopic(pipeline.Observations.Name()))
	for cause, writtenAt := range map[string]time.Time{"the reader is slow": ahead, "it is in the future": time.Now()} {
		value, err := proto.Marshal(&schemas.Observation{
			Item: &schemas.Item{Id: 1, Store: "shop"}, ObservedAtMs: ahead.UnixMilli(), Status: schemas.Status_STATUS_ERROR, Cause: cause,
		})
		f.must(err)
		f.must(producer.ProduceSync(f.ctx, &kgo.Record{Key: []byte("1"), Value: value, Timestamp: writtenAt}).FirstErr())
	}
	f.run(pipeline.Sink[*schemas.Observation]{Name: stageName, Input: pipeline.Observations,
		Handle: func(_ context.Context, records []pipeline.Record[*schemas.Observation]) error {
			for _, record := range records {
				read.add(record.Event.GetCause())
			}
			return nil
		}})
	read.expect(t, "the reader is slow")
	if cause := header(f.read(pipeline.DeadLetters, 1)[0], "cause"); !strings.Contains(cause, "in the future") {
		t.Errorf("the cause is %q", cause)
	}
}

func TestRelativeTimersMoveWithAClockThatStepsBack(t *testing.T) {
	f := newFixture(t)
	fired, fast := &journal[string]{}, time.Now().Add(time.Hour)
	stage := expirer(fired)
	stage.RelativeTimers = true
	stop := f.run(stage)
	f.feed(expiring(1, fast.Add(time.Second)), expiring(2, fast.Add(time.Minute)))
	stop()

	// The batch is made to look as if a clock that was an hour fast had saved it.
	key := strings.TrimSuffix(f.redis.Keys(f.ctx, "*:timers").Val()[0], "timers") + "checkpoint"
	saved := &checkpoint.Checkpoint{}
	f.must(proto.Unmarshal([]byte(f.redis.HGet(f.ctx, key, "checkpoint").Val()), saved))
	saved.SavedAtMs = fast.UnixMilli()
	encoded, err := proto.Marshal(saved)
	f.must(err)
	f.must(f.redis.HSet(f.ctx, key, "checkpoint", encoded).Err())
	f.run(stage)
	fired.expect(t, "1")
}
