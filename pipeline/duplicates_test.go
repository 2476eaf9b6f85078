package pipeline_test

import (
	"context"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

func TestReplayAndRestoreSkipAnOutputThatComesAgainLate(t *testing.T) {
	f := newFixture(t)
	f.run(watchStage{Name: stageName, Input: pipeline.Watches, Handle: func(_ context.Context, batch *watchBatch) error {
		for _, record := range batch.Records {
			rematch := &schemas.Rematch{SubjectId: 1, WatchId: record.Event.GetId()}
			pipeline.Prices.Emit(batch.Tx, &schemas.PriceEvent{Event: &schemas.PriceEvent_Rematch{Rematch: rematch}})
		}
		return nil
	}})
	f.feed(watch(1, 1), watch(1, 2))
	f.must(pipeline.Prices.Restore(f.ctx, f.p, "restored", pipeline.AtEnd(), nil))
	first := f.read(pipeline.Prices.Name(), 1)[0]
	again := &kgo.Record{Topic: first.Topic, Key: first.Key, Value: first.Value, Headers: first.Headers}
	f.must(f.client().ProduceSync(f.ctx, again).FirstErr())
	f.feed(watch(1, 3))

	type records = []pipeline.Record[*schemas.PriceEvent]
	replayed, handled := &journal[uint64]{}, &journal[uint64]{}
	note := func(into *journal[uint64], some records) error {
		for _, record := range some {
			into.add(record.Event.GetRematch().GetWatchId())
		}
		return nil
	}
	f.must(pipeline.Prices.Replay(f.ctx, f.p, pipeline.AtEnd(), func(some records) error { return note(replayed, some) }))
	if got := replayed.all(); !slices.Equal(got, []uint64{1, 2, 3}) {
		t.Errorf("the replay gave %v, want each output once", got)
	}
	f.run(pipeline.Stage[*schemas.PriceEvent]{
		Name: "restored", Input: pipeline.Prices,
		Handle: func(_ context.Context, batch *pipeline.Batch[*schemas.PriceEvent]) error {
			return note(handled, batch.Records)
		},
	})
	handled.expect(t, 3)
}
