package history

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

func TestDemandCountsTheWatchesThatStand(t *testing.T) {
	f := newFixture(t)
	p := f.start()
	f.publish(p, live(schemas.Verdict_VERDICT_ACCEPTED, march(1), 100))
	route := &schemas.Item{Id: 9, Store: "flights", Flight: &schemas.Flight{Route: &schemas.Route{
		Id: 9, Legs: []*schemas.Leg{{Origin: "LIS", Destination: "FCO"}}, Cabin: schemas.Cabin_CABIN_ECONOMY, Passengers: 2,
	}}}
	_, err := pipeline.Watches.Publish(t.Context(), p,
		&schemas.Watch{Id: 1, UserId: 1, Item: kettle, Target: &schemas.Target{TenThousandths: 1}},
		&schemas.Watch{Id: 2, UserId: 2, Item: kettle},
		&schemas.Watch{Id: 3, UserId: 3, Item: kettle},
		&schemas.Watch{Id: 3, UserId: 3, Item: kettle, Paused: true},
		&schemas.Watch{Id: 4, UserId: 4, Item: kettle},
		&schemas.Watch{Id: 4, UserId: 4, Item: &schemas.Item{Id: kettle.GetId()}, Deleted: true},
		&schemas.Watch{Id: 5, UserId: 5, Item: kettle, ExpiresAtMs: march(1).UnixMilli()},
		&schemas.Watch{Id: 6, UserId: 1, Item: route},
	)
	f.must(err)
	f.eventually("SELECT concat(sku, route, cabin), passengers, watches, with_target, paused, item_id, route_id FROM watch_demand ORDER BY watches DESC",
		"K-1 null 2 1 1 7 null", "LIS-FCOeconomy 2 1 0 0 null 9")
}

func TestLagIsOfAStoppedStageToo(t *testing.T) {
	f, p := newFixture(t), enginetest.Pipeline(t)
	watch := &schemas.Watch{Id: 1, UserId: 1, Item: kettle}
	positions, err := pipeline.Watches.Publish(t.Context(), p, watch)
	f.must(err)
	t.Run("while it runs", func(t *testing.T) {
		idle := pipeline.Sink[*schemas.Watch]{Name: "idle", Input: pipeline.Watches, Handle: func(context.Context, []pipeline.Record[*schemas.Watch]) error { return nil }}
		enginetest.Run(t, func(ctx context.Context) error { return idle.Run(ctx, p) })
		if err := pipeline.Watches.Await(t.Context(), p, "idle", positions); err != nil {
			t.Fatal(err)
		}
	})
	f.must(recordLags(t.Context(), f.db, p, march(1)))
	_, err = pipeline.Watches.Publish(t.Context(), p, watch, watch, watch)
	f.must(err)
	for _, after := range []time.Duration{16 * time.Second, 17 * time.Second} {
		f.must(recordLags(t.Context(), f.db, p, march(1).Add(after)))
	}
	f.expect("SELECT stage, toSecond(sampled_at), records FROM stage_lag ORDER BY sampled_at", "idle 0 0", "idle 15 3")
}

func TestRetentionFollowsTheSettings(t *testing.T) {
	f := newFixture(t)
	const kept = "SELECT records FROM stage_lag ORDER BY records"
	insert := func(daysAgo int) {
		f.must(f.db.WriteLags(t.Context(), time.Now().AddDate(0, 0, -daysAgo), map[string]int64{"guard": int64(daysAgo)}))
	}
	retain := func(retention config.Retention) {
		db, err := clickhouse.Open(f.opts, retention)
		f.must(err)
		defer db.Close()
		f.must(db.Prepare(t.Context()))
	}
	insert(7)
	insert(30)
	for range 2 {
		retain(config.Retention{CheckDays: 7, VerdictDays: 7, NotificationDays: 7, StageLagDays: 7})
	}
	f.eventually(kept, "7")
	f.expect("SELECT count() FROM system.mutations WHERE database = currentDatabase() AND table = 'internal_stage_lag'", "1")

	retain(config.Retention{})
	insert(60)
	f.exec("OPTIMIZE TABLE internal_stage_lag FINAL")
	f.expect(kept, "7", "60")
}

func TestDelayIsFromSightingToDelivery(t *testing.T) {
	f := newFixture(t)
	var records []pipeline.Record[*schemas.DeliveryEvent]
	for _, disposition := range []schemas.Disposition{schemas.Disposition_DISPOSITION_SENT, schemas.Disposition_DISPOSITION_PENDING} {
		alert := &schemas.Alert{Id: uint64(disposition), UserId: 1, Item: kettle, ObservedAtMs: march(1).UnixMilli()}
		outcome := &schemas.Outcome{Alert: alert, Disposition: disposition, AtMs: march(1).UnixMilli() + 61_500}
		records = append(records, pipeline.Record[*schemas.DeliveryEvent]{Event: &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Outcome{Outcome: outcome}}})
	}
	f.must(f.db.WriteOutcomes(t.Context(), records))
	f.expect("SELECT status, delay_seconds FROM notifications ORDER BY status", "pending null", "sent 61.5")
}

func TestEveryViewAndColumnHasAComment(t *testing.T) {
	newFixture(t).expect(`
		SELECT name FROM system.tables WHERE database = currentDatabase() AND engine = 'View' AND comment = ''
		UNION ALL
		SELECT concat(table, '.', name) FROM system.columns WHERE database = currentDatabase() AND table NOT LIKE 'internal%' AND comment = ''`)
}

func TestNoTableHoldsWhatIsPrivate(t *testing.T) {
	f := newFixture(t)
	p := f.start()
	hash := []byte(strings.Repeat("private.", 4))
	positions, err := pipeline.Users.Publish(t.Context(), p,
		&schemas.UserEvent{Event: &schemas.UserEvent_User{User: &schemas.User{Id: 1, Name: "private"}}},
		&schemas.UserEvent{Event: &schemas.UserEvent_Token{Token: &schemas.Token{UserId: 1, Sha256: hash, Name: "private"}}},
		&schemas.UserEvent{Event: &schemas.UserEvent_Channel{Channel: &schemas.Channel{
			Id: 2, UserId: 1, Kind: schemas.ChannelKind_CHANNEL_KIND_WEBHOOK, Address: "https://private.example.com", Secret: "private",
		}}},
	)
	f.must(err)
	f.must(pipeline.Users.Await(t.Context(), p, "erasures", positions))
	f.publish(p, live(schemas.Verdict_VERDICT_ACCEPTED, march(1), 100))

	var everything []string
	for _, table := range f.lines("SELECT name FROM system.tables WHERE database = currentDatabase() AND engine != 'View'") {
		everything = append(everything, f.lines("SELECT * FROM "+table)...)
	}
	if dump := strings.Join(everything, "\n"); strings.Contains(dump, "private") || !strings.Contains(dump, kettle.GetSku()) {
		t.Errorf("want the kettle and nothing private, got:\n%s", dump)
	}
}
