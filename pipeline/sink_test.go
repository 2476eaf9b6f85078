package pipeline_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

type (
	watchSink    = pipeline.Sink[*schemas.Watch]
	watchRecords = []pipeline.Record[*schemas.Watch]
)

func collector(ids *journal[uint64]) watchSink {
	return watchSink{Name: stageName, Input: pipeline.Watches, Handle: func(_ context.Context, records watchRecords) error {
		for _, record := range records {
			ids.add(record.Event.GetId())
		}
		return nil
	}}
}

func TestEachPartitionKeepsItsOrder(t *testing.T) {
	f := newFixture(t)
	var ids journal[uint64]
	f.run(collector(&ids))
	watches := make([]*schemas.Watch, 1_000)
	for i := range watches {
		watches[i] = watch(uint64(i%10+1), uint64(i+1))
	}
	positions := f.publish(watches...)
	f.await(positions)

	var want, got [partitions][]uint64
	for i, position := range positions {
		if position.Partition != positions[i%10].Partition {
			t.Fatalf("item %d is in two partitions", i%10+1)
		}
		want[position.Partition] = append(want[position.Partition], uint64(i+1))
	}
	for _, id := range ids.all() {
		partition := positions[id-1].Partition
		got[partition] = append(got[partition], id)
	}
	for partition := range partitions {
		if len(got[partition]) == 0 || !slices.Equal(got[partition], want[partition]) {
			t.Errorf("partition %d gave %v, want %v", partition, got[partition], want[partition])
		}
	}
}

func TestFailingSinkIsRetriedAndShowsInMetrics(t *testing.T) {
	f := newFixture(t)
	var ids journal[uint64]
	var healthy atomic.Bool
	sink := collector(&ids)
	collect := sink.Handle
	sink.Handle = func(ctx context.Context, records watchRecords) error {
		if !healthy.Load() {
			return errors.New("the destination is down")
		}
		return collect(ctx, records)
	}
	positions := f.publish(watch(1, 1), watch(1, 2), watch(1, 3))
	stop := f.run(sink)
	f.awaitRetry()
	if lag, records := f.metric("lag_records"), f.metric("records_total"); lag != 3 || records != 0 {
		t.Errorf("while failing: a lag of %v and %v records, want 3 and 0", lag, records)
	}
	brief, cancel := context.WithTimeout(f.ctx, 150*time.Millisecond)
	defer cancel()
	if err := pipeline.Watches.Await(brief, f.p, stageName, positions[:1]); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("awaiting an unfinished record gave %v", err)
	}

	healthy.Store(true)
	f.await(positions)
	if lag, records := f.metric("lag_records"), f.metric("records_total"); lag != 0 || records != 3 {
		t.Errorf("when done: a lag of %v and %v records, want 0 and 3", lag, records)
	}
	stop()
	if f.metric("batch_seconds") == 0 {
		t.Error("no batch was timed")
	}
	f.run(sink)
	f.feed(watch(1, 4))
	ids.expect(t, 1, 2, 3, 4)
}

func TestPaceGathersWhatFollowsABatch(t *testing.T) {
	f := newFixture(t)
	var sizes journal[int]
	stop := f.run(watchSink{Name: stageName, Input: pipeline.Watches, Pace: time.Hour, Handle: func(_ context.Context, records watchRecords) error {
		sizes.add(len(records))
		return nil
	}})
	defer stop()
	f.feed(watch(1, 1))
	f.publish(watch(1, 2))
	f.feed(watch(1, 3))
	sizes.expect(t, 1, 2)
}
