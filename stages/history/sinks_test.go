package history

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/pricetide/pricetide/internal/view/warehouse"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

func packed(checks ...*schemas.Check) *schemas.ChangeEvent {
	return &schemas.ChangeEvent{Event: &schemas.ChangeEvent_Checks{Checks: &schemas.Checks{Store: kettle.GetStore(), Checks: checks}}}
}

func TestEachCheckIsOneRow(t *testing.T) {
	f := newFixture(t)
	now := time.Now().UnixMilli()
	change := &schemas.ChangeEvent{Event: &schemas.ChangeEvent_Change{Change: &schemas.Change{Observation: &schemas.Observation{
		Item: kettle, ObservedAtMs: now - 2, Status: schemas.Status_STATUS_PRICED,
		Offer: &schemas.Offer{Price: euros(100)}, Source: schemas.Source_SOURCE_PUSH,
	}}}}
	others := packed(
		&schemas.Check{ItemId: 7, ObservedAtMs: march(1).UnixMilli(), Status: schemas.Status_STATUS_PRICED},
		&schemas.Check{ItemId: 7, ObservedAtMs: now - 1, Status: schemas.Status_STATUS_UNCHANGED, HttpStatus: 304, Source: schemas.Source_SOURCE_PAGE},
		&schemas.Check{ItemId: 8, ObservedAtMs: now, Status: schemas.Status_STATUS_GONE, HttpStatus: 404, Source: schemas.Source_SOURCE_PAGE},
	)
	_, err := pipeline.Changes.Publish(t.Context(), f.start(), change, others, change, others)
	f.must(err)
	f.eventually("SELECT item_id, status, http_status, changed, source FROM checks ORDER BY observed_at",
		"7 priced null true push", "7 unchanged 304 false page", "8 gone 404 false page")
}

func TestTheHighestThenLatestOutcomeHolds(t *testing.T) {
	f := newFixture(t)
	outcome := func(id, userID uint64, disposition schemas.Disposition, reason string, atMs int64) *schemas.Outcome {
		return &schemas.Outcome{Disposition: disposition, Reason: reason, AtMs: atMs, Alert: &schemas.Alert{
			Id: id, WatchId: 10 * id, UserId: userID, Kind: schemas.AlertKind_ALERT_KIND_PRICE_DROP, Item: kettle,
			Offer: &schemas.Offer{Price: euros(1849)}, PreviousPrice: euros(2199), Target: &schemas.Target{TenThousandths: 190_000},
			Reason: "target_met", ObservedAtMs: march(1).UnixMilli(), DecidedAtMs: march(int(id)).UnixMilli(),
		}}
	}
	sent := outcome(1, 1, schemas.Disposition_DISPOSITION_SENT, "delivered", 1000)
	capped := outcome(2, 1, schemas.Disposition_DISPOSITION_PENDING, "daily_cap", 3000)
	var events []*schemas.DeliveryEvent
	for _, o := range []*schemas.Outcome{
		sent, outcome(1, 1, schemas.Disposition_DISPOSITION_FAILED, "refused", 2000),
		capped, outcome(2, 1, schemas.Disposition_DISPOSITION_PENDING, "digest", 1000),
		outcome(3, 2, schemas.Disposition_DISPOSITION_WITHHELD, "debounce", 1000),
	} {
		events = append(events, &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Outcome{Outcome: o}})
	}
	attempt := &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Attempt{Attempt: &schemas.Attempt{
		MessageId: 5, UserId: 1, ChannelKind: schemas.ChannelKind_CHANNEL_KIND_EMAIL, Number: 1, Result: schemas.Result_RESULT_RETRY, Cause: "busy",
	}}}
	_, err := pipeline.Deliveries.Publish(t.Context(), f.start(), append(events, attempt, attempt)...)
	f.must(err)
	f.eventually("SELECT channel, attempt, result, cause FROM delivery_attempts", "email 1 retry busy")
	f.eventually("SELECT status, reason, price, target_price FROM notifications ORDER BY notification_id",
		"sent delivered 18.49 19", "pending daily_cap 18.49 19", "withheld debounce 18.49 19")

	for name, test := range map[string]struct {
		query warehouse.NotificationQuery
		want  *schemas.Outcome
	}{
		"first page": {warehouse.NotificationQuery{UserID: 1, Limit: 1}, capped},
		"next page":  {warehouse.NotificationQuery{UserID: 1, After: warehouse.NotificationCursor{DecidedAtMs: march(2).UnixMilli(), ID: 2}}, sent},
		"one watch":  {warehouse.NotificationQuery{UserID: 1, WatchID: 10}, sent},
	} {
		got, err := f.queries.Notifications(t.Context(), test.query)
		f.must(err)
		if diff := cmp.Diff([]*schemas.Outcome{test.want}, got, protocmp.Transform()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestANoticeHasNullsForWhatItLacks(t *testing.T) {
	f := newFixture(t)
	notice := &schemas.Outcome{Disposition: schemas.Disposition_DISPOSITION_SENT, Alert: &schemas.Alert{
		Id: 1, UserId: 1, Kind: schemas.AlertKind_ALERT_KIND_STORE_RESUMED, Item: &schemas.Item{Store: "corner"}, Detail: "Sane.",
	}}
	f.must(f.db.WriteOutcomes(t.Context(), []pipeline.Record[*schemas.DeliveryEvent]{
		{Event: &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Outcome{Outcome: notice}}},
	}))
	f.expect("SELECT kind, store, detail, watch_id, item_id, price, observed_at FROM notifications", "store_resumed corner Sane. null null null null")
}

func BenchmarkChecks(b *testing.B) {
	const batchSize = 100_000
	f := newFixture(b)
	checks := make([]*schemas.Check, batchSize)
	for i := range checks {
		checks[i] = &schemas.Check{ItemId: uint64(i) * 0x9E3779B97F4A7C15, ObservedAtMs: time.Now().UnixMilli(), Status: schemas.Status_STATUS_PRICED}
	}
	for b.Loop() {
		f.must(f.db.WriteChecks(b.Context(), []pipeline.Record[*schemas.ChangeEvent]{{Event: packed(checks...)}}))
	}
	b.ReportMetric(float64(b.N*batchSize)/b.Elapsed().Seconds(), "checks/s")
}
