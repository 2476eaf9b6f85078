package guard_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/stagetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages"
	"github.com/pricetide/pricetide/stages/guard"
)

func TestAReminderSaysHowManyPeopleAcceptingWouldAlert(t *testing.T) {
	p, ctx := enginetest.Pipeline(t), t.Context()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	writer, item := catalog.NewWriter(p), &schemas.Item{Id: 1, Store: store}
	admin, _, err := writer.AddUser(ctx, "operator", true)
	must(err)
	must(writer.PutWatch(ctx, &schemas.Watch{Id: 1, UserId: admin.GetId(), Item: item, Target: &schemas.Target{TenThousandths: 10_0000}}))
	longAgoMs := time.Now().Add(-25 * time.Hour).UnixMilli()
	must(pipeline.Changes.Restore(ctx, p, guard.Name, pipeline.AtStart(), func(txFor func(string) *pipeline.Tx) {
		tx, offer := txFor(store), &schemas.Offer{Price: &schemas.Money{Minor: 500, Currency: "USD"}}
		guard.Items.Put(tx, ident.Pack(1), &state.GuardItem{
			Item: item, ChangedAtMs: longAgoMs, Held: &state.Reading{Offer: offer, AtMs: longAgoMs}, HoldState: state.HoldState_HOLD_STATE_QUARANTINED,
		})
		guard.Evidence.Put(tx, store, &state.Evidence{Quarantined: []uint64{1}})
		guard.Stores.Put(tx, store, &state.StoreHealth{Items: 1, Pause: &state.Pause{Reason: "operator", SinceMs: longAgoMs, NotifiedAtMs: longAgoMs}})
		tx.SetTimer(store, time.Now())
	}))

	stagetest.Start(t, p, stages.Guard)
	var notice *schemas.Alert
	enginetest.Eventually(t, func() error {
		must(pipeline.Alerts.Replay(ctx, p, pipeline.AtEnd(), func(records []pipeline.Record[*schemas.Alert]) error {
			for _, record := range records {
				notice = record.Event
			}
			return nil
		}))
		if notice == nil {
			return errors.New("no notice has come")
		}
		return nil
	})
	if want := "Quarantined: 1 price. If accepted, 1 person would be told."; !strings.Contains(notice.GetDetail(), want) {
		t.Errorf("the notice says %q, want %q in it", notice.GetDetail(), want)
	}
}
