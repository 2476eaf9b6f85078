// Package stages_test follows state through dedup, guard and match together.
package stages_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/base/topics"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/stagetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages"
	"github.com/pricetide/pricetide/stages/dedup"
	"github.com/pricetide/pricetide/stages/guard"
	"github.com/pricetide/pricetide/stages/match"
)

const (
	store = "shop.example"
	page  = schemas.Source_SOURCE_PAGE
	push  = schemas.Source_SOURCE_PUSH
)

var offer = &schemas.Offer{Price: &schemas.Money{Minor: 500, Currency: "USD"}}

type chain struct {
	*testing.T
	p *pipeline.Pipeline
}

func newChain(t *testing.T) chain {
	t.Helper()
	t.Parallel()
	return chain{T: t, p: enginetest.Pipeline(t)}
}

func (c chain) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c chain) start() {
	for _, role := range []stages.Role{stages.Index, stages.Dedup, stages.Guard, stages.Match} {
		stagetest.Start(c, c.p, role)
	}
}

// put stores a value of a stage that is not running.
func put[E, V proto.Message](c chain, input pipeline.Topic[E], table pipeline.Table[V], route, key string, value V) {
	c.Helper()
	c.must(input.Restore(c.Context(), c.p, table.Stage, pipeline.AtStart(), func(txFor func(string) *pipeline.Tx) {
		table.Put(txFor(route), key, value)
	}))
}

func has[V proto.Message](c chain, table pipeline.Table[V], route, key string) bool {
	c.Helper()
	values, err := table.Peek(c.Context(), c.p, []pipeline.Lookup{{Route: route, Key: key}})
	c.must(err)
	return values[0].ProtoReflect().IsValid()
}

// seed gives some stages the state of an item that was last read some days ago.
func (c chain) seed(item *schemas.Item, source schemas.Source, days int, stages ...string) {
	c.Helper()
	atMs := time.Now().AddDate(0, 0, -days).UnixMilli()
	route, key := ident.Format(item.SubjectID()), ident.Pack(item.GetId())
	if slices.Contains(stages, "dedup") {
		last := &state.LastCheck{Store: item.GetStore(), Hash: offer.Hash(), PricedAtMs: atMs, CheckedAtMs: atMs}
		put(c, pipeline.Observations, dedup.LastChecks, route, key, last)
	}
	if slices.Contains(stages, "guard") {
		judged := &state.GuardItem{Item: item, ChangedAtMs: atMs, Accepted: &state.Reading{Offer: offer, AtMs: atMs}}
		put(c, pipeline.Changes, guard.Items, item.GetStore(), key, judged)
	}
	if slices.Contains(stages, "match") {
		quote := &state.Quote{Offer: offer, SinceMs: atMs, Source: source, Confirmed: true}
		if source != schemas.Source_SOURCE_IMPORT {
			quote.DecidedAtMs = atMs
		}
		put(c, pipeline.Prices, match.Prices, route, key, &state.ItemPrice{Item: item, Current: quote})
	}
}

// stagesWith gives the stages that have state of an item.
func (c chain) stagesWith(item *schemas.Item) []string {
	route, key := ident.Format(item.SubjectID()), ident.Pack(item.GetId())
	var stages []string
	if has(c, dedup.LastChecks, route, key) {
		stages = append(stages, "dedup")
	}
	if has(c, guard.Items, item.GetStore(), key) {
		stages = append(stages, "guard")
	}
	if has(c, match.Prices, route, key) {
		stages = append(stages, "match")
	}
	return stages
}

func (c chain) await(what string, isDone func() bool) {
	c.Helper()
	enginetest.Eventually(c, func() error {
		if !isDone() {
			return fmt.Errorf("still waiting until %s", what)
		}
		return nil
	})
}

func product(id uint64) *schemas.Item { return &schemas.Item{Id: id, Store: store} }

func TestSweepsForgetOnlyWhatIsIdleAndUnwatched(t *testing.T) {
	c := newChain(t)
	all := []string{"dedup", "guard", "match"}
	route := fare.NewRoute(fare.Legs("LIS", "FCO", false), schemas.Cabin_CABIN_ECONOMY, 1)
	flight := func(id uint64, inDays int) *schemas.Item {
		days := []fare.Day{fare.DayOf(time.Now().AddDate(0, 0, inDays))}
		return &schemas.Item{Id: id, Store: fare.Store, Flight: &schemas.Flight{Route: route, Days: days}}
	}
	tests := []struct {
		name   string
		item   *schemas.Item
		source schemas.Source
		days   int
		before []string
		// forgottenBy is the stage whose turn it is, if any.
		forgottenBy string
	}{
		{"idle", product(1), page, 31, all, "match"},
		{"idle and forgotten by match", product(2), page, 31, all[:2], "dedup"},
		{"idle and forgotten by dedup", product(3), page, 31, all[1:2], "guard"},
		{"pushed long ago", product(4), push, 401, all, "match"},
		{"departed, in match", flight(5, -3), page, 5, all[2:], "match"},
		{"departed, in the guard", flight(6, -3), page, 5, all[1:2], "guard"},
		{"read lately", product(7), page, 29, all, ""},
		{"paused", product(8), page, 900, all, ""},
		{"pushed last year", product(9), push, 399, all, ""},
		{"imported from an old file", product(10), schemas.Source_SOURCE_IMPORT, 900, all, ""},
		{"yet to depart", flight(11, 3), page, 90, all[1:], ""},
	}
	for _, test := range tests {
		c.seed(test.item, test.source, test.days, test.before...)
	}
	paused := &schemas.Watch{Id: 1, UserId: 1, Item: product(8), Paused: true}
	c.must(catalog.NewWriter(c.p).PutWatch(t.Context(), paused))
	board := &state.Board{Fares: []*state.BoardFare{{ItemId: 5, Days: flight(5, -3).GetFlight().GetDays()}}}
	put(c, pipeline.Prices, match.Boards, ident.Format(route.GetId()), ident.Pack(route.GetId()), board)
	stores := map[string]*state.StoreHealth{"empty": {}, "stocked": {Items: 1}, "paused": {Pause: &state.Pause{}}}
	for name, health := range stores {
		c.must(stages.Latest(c.p).AddStoreNames(t.Context(), []string{name}, nil))
		put(c, pipeline.Changes, guard.Stores, name, name, health)
	}

	c.start()
	c.await("the board is gone", func() bool {
		return !has(c, match.Boards, ident.Format(route.GetId()), ident.Pack(route.GetId()))
	})
	c.await("the empty store is gone", func() bool { return !has(c, guard.Stores, "empty", "empty") })
	for _, test := range tests {
		if test.forgottenBy != "" {
			isForgotten := func() bool { return !slices.Contains(c.stagesWith(test.item), test.forgottenBy) }
			c.await(test.name+" is forgotten", isForgotten)
		} else if got := c.stagesWith(test.item); !slices.Equal(got, test.before) {
			t.Errorf("%s: known to %q, want %q", test.name, got, test.before)
		}
	}
	if names, err := stages.Latest(c.p).StoreNames(t.Context(), "", 9); !slices.Equal(names, []string{"paused", "stocked"}) {
		t.Errorf("the stores are %q, %v", names, err)
	}
}

func TestAnItemThatIsHalfForgottenGetsItsPriceBack(t *testing.T) {
	c := newChain(t)
	for id, stages := range map[uint64][]string{1: {"dedup", "guard"}, 2: {"guard"}, 3: nil} {
		c.seed(product(id), page, 31, stages...)
		_, err := pipeline.Observations.Publish(t.Context(), c.p, &schemas.Observation{
			Item: product(id), ObservedAtMs: time.Now().UnixMilli(), Status: schemas.Status_STATUS_PRICED, Offer: offer,
		})
		c.must(err)
	}
	c.start()
	c.await("all have a price", func() bool {
		items, err := stages.Latest(c.p).Items(t.Context(), []uint64{1, 2, 3})
		c.must(err)
		return items[1].Offer != nil && items[2].Offer != nil && items[3].Offer != nil
	})
}

func TestADeletedWatchLosesItsAlertLogEvenIfItsItemIsGone(t *testing.T) {
	c := newChain(t)
	const drop = schemas.AlertKind_ALERT_KIND_PRICE_DROP
	ctx, writer := t.Context(), catalog.NewWriter(c.p)
	// The first is live. The second was deleted long ago, and only its alert is left. The third is deleted now.
	watches := make([]*schemas.Watch, 3)
	for i := range watches {
		watches[i] = &schemas.Watch{Id: uint64(i + 1), UserId: 1, Item: product(1), Paused: true}
		put(c, pipeline.Prices, match.AlertLogs, "1", latest.AlertLogKey(watches[i].GetId(), drop), &state.AlertLog{})
		alert := &schemas.Alert{Id: 1, WatchId: watches[i].GetId(), UserId: 1, Kind: drop, Item: product(1)}
		_, err := pipeline.Alerts.Publish(ctx, c.p, alert)
		c.must(err)
	}
	c.must(writer.PutWatches(ctx, []*schemas.Watch{watches[0], watches[2]}))
	hasAlertLog := func(id uint64) bool { return has(c, match.AlertLogs, "1", latest.AlertLogKey(id, drop)) }

	c.start()
	c.await("the second is forgotten", func() bool { return !hasAlertLog(2) })
	c.must(writer.DeleteWatch(ctx, watches[2]))
	c.await("only the first has an alert", func() bool {
		alerts, err := topics.Alerts.Leftovers(ctx, topics.Of(c.p), everyAlert)
		c.must(err)
		return len(alerts) == 1 && alerts[0].GetWatchId() == 1
	})
	if !hasAlertLog(1) || hasAlertLog(3) {
		t.Errorf("the live watch has an alert log: %t; the deleted one: %t", hasAlertLog(1), hasAlertLog(3))
	}
}

func everyAlert(_ context.Context, records []topics.Record[*schemas.Alert]) ([]bool, error) {
	return slices.Repeat([]bool{true}, len(records)), nil
}
