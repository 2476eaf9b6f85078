package history

import (
	"slices"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/view/warehouse"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/guard"
)

// guarded feeds pushes of the kettle to the guard's own rules, and what they decide to the stage.
type guarded struct {
	*fixture
	p      *pipeline.Pipeline
	store  guard.Judge
	cents  int64
	events []*schemas.PriceEvent
}

// newGuarded starts with a confirmed price of 100 on 1 March.
func newGuarded(t *testing.T) *guarded {
	t.Parallel()
	g := &guarded{fixture: newFixture(t), store: guard.Judge{
		Rules: guard.Rules(config.Default().Guard),
		Name:  kettle.GetStore(), Health: &state.StoreHealth{}, Evidence: &state.Evidence{}, Items: map[uint64]*state.GuardItem{},
	}}
	g.p = g.start()
	g.read(march(1), 10_000)
	g.read(march(1).Add(time.Hour), 10_000)
	return g
}

func (g *guarded) read(at time.Time, cents int64) {
	lastMs := g.store.Now.UnixMilli()
	g.store.Now = at
	if cents == g.cents {
		g.store.HandleCheck(&schemas.Check{
			ItemId: kettle.GetId(), ObservedAtMs: at.UnixMilli(), Status: schemas.Status_STATUS_PRICED, Source: schemas.Source_SOURCE_PUSH, LastPricedAtMs: lastMs,
		})
	} else {
		g.store.HandleChange(&schemas.Change{Observation: &schemas.Observation{
			Item: kettle, ObservedAtMs: at.UnixMilli(), Offer: &schemas.Offer{Price: euros(cents)}, Source: schemas.Source_SOURCE_PUSH,
		}})
	}
	g.cents = cents
	g.settle()
}

func (g *guarded) order(at time.Time, action schemas.StoreAction, accept bool) {
	g.store.Now = at
	g.store.HandleCommand(&schemas.StoreCommand{Action: action, Accept: accept})
	g.settle()
}

func (g *guarded) settle() {
	g.store.Review(g.store.ToReview(1))
	for _, price := range g.store.Out.Prices {
		g.events = append(g.events, &schemas.PriceEvent{Event: &schemas.PriceEvent_Price{Price: price}})
	}
	for _, event := range g.store.Out.Events {
		g.events = append(g.events, storeEvent(event))
	}
	g.store.Out = guard.Output{}
}

// expectVerdicts publishes all that was decided so far, the earlier part again, and checks the verdicts after 1 March.
func (g *guarded) expectVerdicts(want ...string) {
	g.Helper()
	g.publish(g.p, g.events...)
	g.expect("SELECT verdict, reason, price FROM verdicts WHERE observed_at >= '2024-03-02' ORDER BY decided_at, observed_at", want...)
}

// expectOnlyUsualPrice checks the views, and the queries behind charts.
func (g *guarded) expectOnlyUsualPrice() {
	const major = "100"
	g.Helper()
	g.expect("SELECT price FROM price_changes", major)
	g.expect("SELECT price FROM current_prices", major)
	g.expect("SELECT DISTINCT arrayJoin([open, low, high, close]) FROM daily_prices", major)

	all, want := warehouse.HistoryQuery{ItemID: kettle.GetId()}, major+".00"
	changes, err := g.queries.Changes(g.Context(), all)
	g.must(err)
	if len(changes) != 1 || changes[0].Offer.GetPrice().Decimal() != want {
		g.Errorf("the chart's changes are %v, want only %s", changes, want)
	}
	days, err := g.queries.Days(g.Context(), all)
	g.must(err)
	for _, day := range days {
		if day.Low.Decimal() != want || day.High.Decimal() != want {
			g.Errorf("the chart has the day %v, want only %s", day, want)
		}
	}
}

func storeEvent(event *schemas.StoreEvent) *schemas.PriceEvent {
	return &schemas.PriceEvent{Event: &schemas.PriceEvent_Store{Store: event}}
}

const (
	pause  = schemas.StoreAction_STORE_ACTION_PAUSE
	resume = schemas.StoreAction_STORE_ACTION_RESUME
)

func TestAGlitchIsOnlyInVerdicts(t *testing.T) {
	g := newGuarded(t)
	g.read(march(2), 100)
	g.expectVerdicts("held deep_drop 1")
	g.expectOnlyUsualPrice()

	g.read(march(2).Add(6*time.Minute), 10_000)
	g.expectVerdicts("held deep_drop 1", "glitch glitch 1")
	g.expectOnlyUsualPrice()
}

func TestAQuarantinedPriceIsOnlyInVerdictsUntilItIsAccepted(t *testing.T) {
	g := newGuarded(t)
	g.order(march(2), pause, false)
	g.read(march(3), 9_000)
	g.expectVerdicts("quarantined store_paused 90")
	g.expectOnlyUsualPrice()

	g.order(march(3).Add(time.Hour), resume, false)
	g.expectVerdicts("quarantined store_paused 90", "discarded operator 90")
	g.expectOnlyUsualPrice()

	g.order(march(5), pause, false)
	g.read(march(5).Add(time.Hour), 8_000)
	g.order(march(5).Add(23*time.Hour), resume, true)
	g.expectVerdicts("quarantined store_paused 90", "discarded operator 90", "quarantined store_paused 80", "accepted operator 80")
	g.expect(changesQuery, "1 100 null", "5 80 100")
	g.expect("SELECT toDayOfMonth(occurred_at), action, decided_by FROM store_events ORDER BY occurred_at",
		"2 pause operator", "3 remind operator", "3 resume operator", "5 pause operator", "6 resume operator")
}

func TestAConfirmedPriceCountsFromItsFirstSighting(t *testing.T) {
	g := newGuarded(t)
	beforeMidnight := march(2).Add(11*time.Hour + 55*time.Minute)
	g.read(beforeMidnight, 5_000)
	g.read(beforeMidnight.Add(30*time.Minute), 5_000)
	g.expectVerdicts("held large_drop 50", "accepted confirmed 50")
	g.expect("SELECT observed_at FROM price_changes WHERE price = 50", "2024-03-02 23:55:00.000")
	g.expect("SELECT changed_at FROM current_prices", "2024-03-02 23:55:00.000")
	g.expect(daysQuery, "1 100 100 100 100", "2 100 50 100 50", "3 50 50 50 50")
}

func TestARetractedPriceLeavesTheRollups(t *testing.T) {
	f := newFixture(t)
	p := f.start()
	f.publish(p, live(schemas.Verdict_VERDICT_ACCEPTED, march(1), 10_000), live(schemas.Verdict_VERDICT_STANDING, march(2), 10_000))
	for _, retraction := range []schemas.Verdict{schemas.Verdict_VERDICT_GLITCH, schemas.Verdict_VERDICT_DISCARDED} {
		at := march(2).Add(time.Duration(retraction) * time.Minute)
		f.publish(p, live(schemas.Verdict_VERDICT_ACCEPTED, at, 7_000))
		f.expect(daysQuery, "1 100 100 100 100", "2 100 70 100 70")
		f.publish(p, live(retraction, at, 7_000))
		(&guarded{fixture: f}).expectOnlyUsualPrice()
	}
}

func TestAMisreadThatStoodPastMidnightLeavesBothDays(t *testing.T) {
	beforeMidnight := march(1).Add(11*time.Hour + 50*time.Minute)
	retraction := live(schemas.Verdict_VERDICT_DISCARDED, beforeMidnight, 7_000)
	retraction.GetPrice().Reason, retraction.GetPrice().DecidedAtMs = state.ReasonStorePaused, beforeMidnight.Add(30*time.Minute).UnixMilli()
	log := []*schemas.PriceEvent{
		live(schemas.Verdict_VERDICT_ACCEPTED, march(1), 10_000),
		live(schemas.Verdict_VERDICT_ACCEPTED, beforeMidnight, 7_000),
		live(schemas.Verdict_VERDICT_STANDING, beforeMidnight.Add(15*time.Minute), 7_000),
		retraction,
	}
	for name, split := range map[string]int{"in one batch": 2, "in two": 3} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.must(f.apply(log, 0, split))
			f.must(f.apply(log, split, len(log)))
			(&guarded{fixture: f}).expectOnlyUsualPrice()

			// If the operator finds it true, the quarantined copy comes back.
			later := append(slices.Clip(log), live(schemas.Verdict_VERDICT_ACCEPTED, beforeMidnight.Add(time.Millisecond), 7_000))
			f.must(f.apply(later, 0, len(later)))
			f.expect(changesQuery, "1 100 null", "1 70 100")
		})
	}
}

func TestAReadingKeepsEachReasonThatItWasHeldFor(t *testing.T) {
	f := newFixture(t)
	first, again := live(schemas.Verdict_VERDICT_HELD, march(1), 100), live(schemas.Verdict_VERDICT_HELD, march(1), 100)
	first.GetPrice().Reason, again.GetPrice().Reason = guard.ReasonLargeDrop, state.ReasonStorePaused
	f.publish(f.start(), first, again, live(schemas.Verdict_VERDICT_LATE, march(1), 200), first)
	f.expect("SELECT verdict, reason FROM verdicts ORDER BY ALL", "held large_drop", "held store_paused", "late some_rule")
}

func TestAPauseIsOneRowWithItsEvidence(t *testing.T) {
	f := newFixture(t)
	paused := storeEvent(&schemas.StoreEvent{
		Store: "corner", Action: pause, AtMs: march(1).UnixMilli(), Reason: "same_factor", Detail: "Prices fell tenfold.",
		Suspects: []*schemas.Suspect{
			{Item: kettle, AcceptedPrice: euros(1999), ReadPrice: &schemas.Money{Minor: 200, Currency: "JPY"}},
			{Item: &schemas.Item{Id: 8, Sku: "K-2"}, AcceptedPrice: euros(500)},
		},
	})
	resumed := storeEvent(&schemas.StoreEvent{Store: "corner", Action: resume, AtMs: march(2).UnixMilli(), Reason: guard.ReasonRecovered, Detail: "Sane."})
	p := f.start()
	f.publish(p, paused, resumed)
	f.publish(p, paused)
	f.expect("SELECT store, occurred_at, action, reason, decided_by, evidence FROM store_events ORDER BY occurred_at",
		"corner 2024-03-01 12:00:00.000 pause same_factor guard Prices fell tenfold.",
		"corner 2024-03-02 12:00:00.000 resume store_recovered guard Sane.")
	f.expect("SELECT s.item_id, s.sku, s.accepted_price, s.read_price, s.read_currency FROM store_events ARRAY JOIN suspects AS s",
		"7 K-1 19.99 200 JPY", "8 K-2 5 null ")
}
