package dedup_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/stagetest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages"
)

func TestChangesAndChecksKeepTheirOrderAndReplaysVanish(t *testing.T) {
	p, item := enginetest.Pipeline(t), &schemas.Item{Id: 7, Store: "shop.example"}
	priced := func(atMs, minor int64) *schemas.Observation {
		offer := &schemas.Offer{Price: &schemas.Money{Minor: minor, Currency: "USD"}}
		return &schemas.Observation{Item: item, ObservedAtMs: atMs, Status: schemas.Status_STATUS_PRICED, Offer: offer}
	}
	blocked := &schemas.Observation{Item: item, ObservedAtMs: 40, Status: schemas.Status_STATUS_BLOCKED, Cause: "a bot check"}
	if _, err := pipeline.Observations.Publish(t.Context(), p, priced(10, 5), priced(20, 5), priced(20, 5), priced(30, 6), blocked); err != nil {
		t.Fatal(err)
	}
	stagetest.Start(t, p, stages.Dedup)

	ctx, stop := context.WithTimeout(t.Context(), 30*time.Second)
	defer stop()
	var got []string
	want := []string{"change at 10", "check at 20", "change at 30", "check at 40"}
	err := pipeline.Sink[*schemas.ChangeEvent]{Name: "test", Input: pipeline.Changes, Handle: func(_ context.Context, records []pipeline.Record[*schemas.ChangeEvent]) error {
		for _, record := range records {
			if change := record.Event.GetChange(); change != nil {
				got = append(got, fmt.Sprint("change at ", change.GetObservation().GetObservedAtMs()))
			}
			for _, check := range record.Event.GetChecks().GetChecks() {
				got = append(got, fmt.Sprint("check at ", check.GetObservedAtMs()))
			}
		}
		if len(got) >= len(want) {
			stop()
		}
		return nil
	}}.Run(ctx, p)
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}

	items, err := stages.Latest(p).Items(t.Context(), []uint64{7, 8, 7})
	if last := items[7]; len(items) != 1 || last.Status != blocked.GetStatus() || last.Cause != blocked.GetCause() || last.CheckedAt.UnixMilli() != 40 {
		t.Errorf("the latest checks are %+v, %v", items, err)
	}
}
