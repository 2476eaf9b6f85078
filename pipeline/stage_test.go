package pipeline_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const stageName = "tested"

type (
	watchStage = pipeline.Stage[*schemas.Watch]
	watchBatch = pipeline.Batch[*schemas.Watch]
)

var counts = pipeline.Table[*wrapperspb.UInt64Value]{Stage: stageName, Name: "counts"}

// counter counts the records of each item and emits an alert with each one's id.
// Then it calls the hooks, which may fail the batch.
func counter(hooks ...func(context.Context, *watchBatch) error) watchStage {
	return watchStage{Name: stageName, Input: pipeline.Watches, Handle: func(ctx context.Context, batch *watchBatch) error {
		var keys []string
		for _, record := range batch.Records {
			keys = append(keys, ident.Format(record.Event.GetItem().GetId()))
		}
		values, err := counts.Load(ctx, batch.Tx, keys)
		if err != nil {
			return err
		}
		for i, key := range keys {
			values[key] = wrapperspb.UInt64(values[key].GetValue() + 1)
			counts.Put(batch.Tx, key, values[key])
			pipeline.Alerts.Emit(batch.Tx, alert(batch.Records[i].Event.GetId()))
		}
		for _, hook := range hooks {
			err = errors.Join(err, hook(ctx, batch))
		}
		return err
	}}
}

func alert(id uint64) *schemas.Alert { return &schemas.Alert{Id: id, WatchId: id, UserId: 1} }

// downstream runs a second stage, which notes the ids of the alerts that it accepts.
func (f *fixture) downstream() *journal[uint64] {
	ids := &journal[uint64]{}
	f.run(pipeline.Stage[*schemas.Alert]{Name: "downstream", Input: pipeline.Alerts,
		Handle: func(_ context.Context, batch *pipeline.Batch[*schemas.Alert]) error {
			for _, record := range batch.Records {
				batch.Tx.AfterSave(func() { ids.add(record.Event.GetId()) })
			}
			return nil
		}})
	return ids
}

// expectCounts checks the counts of the items 1, 2 and so on.
func (f *fixture) expectCounts(want ...uint64) {
	f.t.Helper()
	lookups := make([]pipeline.Lookup, len(want))
	for i := range want {
		item := ident.Format(uint64(i + 1))
		lookups[i] = pipeline.Lookup{Route: item, Key: item}
	}
	values, err := counts.Peek(f.ctx, f.p, lookups)
	f.must(err)
	for i, count := range want {
		if value := values[i]; value.GetValue() != count || (value == nil) != (count == 0) {
			f.t.Fatalf("item %d has the count %v, want %d", i+1, value, count)
		}
	}
}

func TestFailedBatchLeavesNoTrace(t *testing.T) {
	f := newFixture(t)
	var tries, effects atomic.Int32
	positions := f.publish(watch(1, 1))
	f.run(counter(func(_ context.Context, batch *watchBatch) error {
		batch.Tx.AfterSave(func() { effects.Add(1) })
		if tries.Add(1) <= 2 {
			return errors.New("not yet")
		}
		return nil
	}))
	f.await(positions)
	f.expectCounts(1)
	if retries := f.metric("retries_total"); retries != 2 || effects.Load() != 1 {
		t.Errorf("%v retries and %d effects, want 2 and 1", retries, effects.Load())
	}
	f.feed(watch(1, 2))
	f.downstream().expect(t, 1, 2)
}

func TestRestartGoesOnWhereItStopped(t *testing.T) {
	f := newFixture(t)
	for id := range uint64(3) {
		stop := f.run(counter())
		f.feed(watch(1, id+1))
		stop()
	}
	f.expectCounts(3)
	f.downstream().expect(t, 1, 2, 3)
}

func TestPeekKeepsTheOrderOfLookups(t *testing.T) {
	f := newFixture(t)
	f.run(counter())
	want := []uint64{3, 0, 1, 5, 0, 2, 4, 6}
	var watches []*schemas.Watch
	for i, count := range want {
		watches = append(watches, slices.Repeat([]*schemas.Watch{watch(uint64(i+1), 1)}, int(count))...)
	}
	f.feed(watches...)
	f.expectCounts(want...)
	f.expectCounts()
}

func TestLoadSeesTheBatchsOwnWrites(t *testing.T) {
	f := newFixture(t)
	var loaded journal[uint64]
	f.run(counter(func(ctx context.Context, batch *watchBatch) error {
		if batch.Records[0].Event.GetDeleted() {
			counts.Delete(batch.Tx, "1")
		}
		values, err := counts.Load(ctx, batch.Tx, []string{"1", "absent"})
		loaded.add(uint64(len(values)), values["1"].GetValue())
		return err
	}))
	deleted := watch(1, 1)
	deleted.Deleted = true
	f.feed(watch(1, 1))
	f.feed(watch(1, 1))
	f.feed(deleted)
	loaded.expect(t, 1, 1, 1, 2, 0, 0)
	f.expectCounts(0)
}

func TestBatchOfManyKeys(t *testing.T) {
	f := newFixture(t)
	watches := make([]*schemas.Watch, 12_000)
	for i := range watches {
		watches[i] = watch(uint64(i+1), 1)
	}
	positions := f.publish(watches...)
	f.run(counter())
	f.await(positions)
	f.expectCounts(slices.Repeat([]uint64{1}, len(watches))...)
}

func TestRebalanceUnderLoadCountsEveryRecordOnce(t *testing.T) {
	f := newFixture(t)
	const items = 20
	var rounds uint64
	var positions []pipeline.Position
	loadUntil := func(done func() bool) {
		f.eventually("the work to move", func() bool {
			watches := make([]*schemas.Watch, items)
			for i := range watches {
				watches[i] = watch(uint64(i+1), rounds*items+uint64(i+1))
			}
			positions = f.publish(watches...)
			rounds++
			return done()
		})
	}
	worker := func(batches *atomic.Int32) watchStage {
		return counter(func(context.Context, *watchBatch) error { batches.Add(1); return nil })
	}
	var first, second atomic.Int32
	alerts := f.downstream()
	stopFirst := f.run(worker(&first))
	loadUntil(func() bool { return first.Load() > 5 })
	f.runIn(f.connect(""), worker(&second))
	loadUntil(func() bool { return second.Load() > 5 })
	stopFirst()
	loadUntil(func() bool { return second.Load() > 15 })
	f.await(positions)

	f.expectCounts(slices.Repeat([]uint64{rounds}, items)...)
	f.eventually("every alert", func() bool { return len(alerts.all()) >= int(rounds*items) })
	for i, id := range slices.Sorted(slices.Values(alerts.all())) {
		if id != uint64(i+1) {
			t.Fatalf("alert %d came where %d should", id, i+1)
		}
	}
}

func TestStaleOwnerCannotOverwrite(t *testing.T) {
	f := newFixture(t)
	stall := newGate()
	f.publish(watch(1, 1))
	// A successor with the same instance name need not wait for the session to time out.
	cancel, ended := f.start(f.connect("worker"), counter(func(ctx context.Context, _ *watchBatch) error {
		stall.pass(ctx)
		return nil
	}))
	receive(f, stall.reached)
	f.runIn(f.connect("worker"), counter())
	f.feed(watch(1, 2), watch(1, 3))

	cancel()
	stall.open()
	f.must(receive(f, ended))
	f.expectCounts(3)
	f.feed(watch(1, 4))
	f.expectCounts(4)
	f.downstream().expect(t, 1, 2, 3, 4)
}
