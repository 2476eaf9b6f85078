package guard_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/guard"
)

func TestAReminderSaysHowManyPeopleAcceptingWouldTell(t *testing.T) {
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
	must(pipeline.Changes.Restore(ctx, p, latest.Guarded.Stage, pipeline.AtStart(), func(txFor func(string) *pipeline.Tx) {
		tx, offer := txFor(store), &schemas.Offer{Price: &schemas.Money{Minor: 500, Currency: "USD"}}
		latest.Guarded.Put(tx, ident.Pack(1), &state.Guarded{
			Item: item, ChangedAtMs: longAgoMs, Held: &state.Sighting{Offer: offer, AtMs: longAgoMs}, Custody: state.Custody_CUSTODY_QUARANTINED,
		})
		latest.Evidence.Put(tx, store, &state.Evidence{Quarantined: []uint64{1}})
		latest.Healths.Put(tx, store, &state.Health{Items: 1, Pause: &state.Pause{Reason: "operator", SinceMs: longAgoMs, ToldAtMs: longAgoMs}})
		tx.SetTimer(store, time.Now())
	}))

	enginetest.Run(t, func(ctx context.Context) error { return guard.Run(ctx, p, guard.Options{}) })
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
