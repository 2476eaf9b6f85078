package guard_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/stagetest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages"
	"github.com/pricetide/pricetide/stages/guard"
)

func TestQuarantinedItemsStayOutOfTheEvidenceAndAllComeBack(t *testing.T) {
	// The limit has room for the samples of the last 500 checks, but not for eight bytes an item.
	const stored, read, maxEvidenceBytes = 2_500, 2_500, 20_000
	p, ctx, now := enginetest.Pipeline(t), t.Context(), time.Now()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	offer := &schemas.Offer{Price: &schemas.Money{Minor: 500, Currency: "USD"}}

	// Earlier releases and a restore list the quarantined items in the evidence.
	fill := func(txFor func(string) *pipeline.Tx) {
		evidence := &state.Evidence{}
		for id := uint64(1); id <= stored; id++ {
			evidence.Quarantined = append(evidence.Quarantined, id)
			guard.Items.Put(txFor(store), ident.Pack(id), &state.GuardItem{
				Item: &schemas.Item{Id: id, Store: store}, ChangedAtMs: now.UnixMilli(),
				Held: &state.Reading{Offer: offer, AtMs: now.UnixMilli()}, HoldState: state.HoldState_HOLD_STATE_QUARANTINED,
			})
		}
		guard.Evidence.Put(txFor(store), store, evidence)
		guard.Stores.Put(txFor(store), store, &state.StoreHealth{Items: stored, Pause: &state.Pause{Reason: "operator"}})
	}
	must(pipeline.Changes.Restore(ctx, p, guard.Name, pipeline.AtStart(), fill))
	var accepted atomic.Int64
	sink := pipeline.Sink[*schemas.PriceEvent]{Name: "test", Input: pipeline.Prices}
	sink.Handle = func(_ context.Context, records []pipeline.Record[*schemas.PriceEvent]) error {
		for _, record := range records {
			if record.Event.GetPrice().GetVerdict() == schemas.Verdict_VERDICT_ACCEPTED {
				accepted.Add(1)
			}
		}
		return nil
	}
	enginetest.Run(t, func(ctx context.Context) error { return sink.Run(ctx, p) })
	stagetest.Start(t, p, stages.Guard)

	var changes []*schemas.ChangeEvent
	for id := uint64(stored + 1); id <= stored+read; id++ {
		change := &schemas.Change{Observation: &schemas.Observation{
			Item: &schemas.Item{Id: id, Store: store}, ObservedAtMs: now.UnixMilli(),
			Status: schemas.Status_STATUS_PRICED, Offer: offer,
		}}
		changes = append(changes, &schemas.ChangeEvent{Event: &schemas.ChangeEvent_Change{Change: change}})
	}
	positions, err := pipeline.Changes.Publish(ctx, p, changes...)
	must(err)
	must(pipeline.Changes.Await(ctx, p, guard.Name, positions))
	evidence, err := guard.Evidence.Peek(ctx, p, []pipeline.Lookup{{Route: store, Key: store}})
	must(err)
	if size := proto.Size(evidence[0]); size > maxEvidenceBytes {
		t.Errorf("every batch rewrites %d bytes of evidence, want at most %d", size, maxEvidenceBytes)
	}

	resume := &schemas.StoreCommand{Store: store, Action: schemas.StoreAction_STORE_ACTION_RESUME, Accept: true}
	_, err = pipeline.Changes.Publish(ctx, p, &schemas.ChangeEvent{Event: &schemas.ChangeEvent_Command{Command: resume}})
	must(err)
	enginetest.Eventually(t, func() error {
		tables := p.Redis().Keys(ctx, "*quarantined*").Val()
		if accepted.Load() != stored+read || len(tables) > 0 {
			return fmt.Errorf("%d of %d prices are accepted, and %q is left", accepted.Load(), stored+read, tables)
		}
		return nil
	})
}
