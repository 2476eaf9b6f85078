package sim

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/reading"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/dedup"
	"github.com/pricetide/pricetide/stages/internal/rules/guard"
	"github.com/pricetide/pricetide/stages/internal/rules/match"
	"github.com/pricetide/pricetide/stages/internal/rules/notify"
)

// tracker stands in for the stages: it keeps state and timers in memory, and leaves every decision to the rules.
type tracker struct {
	world     *world
	record    *record
	dice      dice
	now       moment
	unguarded bool

	polling  polling.Rules
	routes   polling.RouteRules
	patience dedup.Rules
	match    match.Rules
	notify   notify.Rules
	// requestGap has the margin that the polite client keeps.
	requestGap time.Duration

	plan   polling.Plan
	planAt moment
	lanes  []*lane
	items  []item
	boards []state.Board
	// outages wait for the verdicts of their batch.
	outages []*schemas.Outage
	// tolds are of drops, and failures of notices that checks keep failing.
	tolds, failures []state.AlertLog
	inboxes         []state.Inbox
	// The timers are by lane, watch and user.
	laneTimers, watchTimers, userTimers *timers
}

// item is what the stages know of a product.
type item struct {
	label *schemas.Item
	lane  *lane

	pace polling.Pace
	tier polling.Tier
	memo reading.Memo
	// result is the page that the shop last served.
	result extract.Result

	seen     state.LastCheck
	standing state.ItemPrice
}

func newTracker(w *world, opts Options) *tracker {
	cfg := opts.Config
	routes, err := polling.NewRouteRules(cfg.Polling)
	if err != nil {
		panic(err) // Loading a config checks its time zone.
	}
	t := &tracker{
		world: w, record: newRecord(w), dice: dice{rand.New(rand.NewPCG(opts.Seed, 1))}, unguarded: opts.Unguarded,
		polling: polling.New(cfg), routes: routes, patience: dedup.Rules(cfg.Notify),
		match: match.New(cfg), notify: notify.New(cfg),
		requestGap: time.Duration(1100/cfg.Fetch.Rate) * time.Millisecond,
		items:      make([]item, len(w.products)), boards: make([]state.Board, len(w.routes)), inboxes: make([]state.Inbox, len(w.zones)),
		tolds: make([]state.AlertLog, len(w.watches)), failures: make([]state.AlertLog, len(w.watches)),
		laneTimers: newTimers(len(w.shops) + 1), watchTimers: newTimers(len(w.watches)), userTimers: newTimers(len(w.zones)),
	}
	t.record.beliefs = make([][]belief, len(w.products))
	for i, q := range newQueues(len(w.shops)+1, len(t.items)) {
		t.lanes = append(t.lanes, &lane{queue: q, index: i, guard: &guard.Judge{
			Rules: guard.Rules(cfg.Guard), Health: &state.StoreHealth{}, Evidence: &state.Evidence{}, Items: map[uint64]*state.GuardItem{},
		}})
		t.laneTimers.set(i, 0)
	}
	for i, s := range w.shops {
		t.openLane(t.lanes[i], s)
	}
	flights := t.lanes[len(w.shops)]
	flights.shop, flights.guard.Name = w.airline, fare.Store
	for i := range w.routes {
		t.labelFares(flights, i)
	}
	return t
}

func (t *tracker) openLane(l *lane, s *shop) {
	l.shop, l.guard.Name, l.guard.Polled = s, fmt.Sprintf("shop%d.example", l.index), len(s.products)
	l.load.Items[polling.Cold] = len(s.products)
	for _, id := range s.products {
		t.items[id].label, t.items[id].lane = &schemas.Item{Id: uint64(id), Store: l.guard.Name}, l
		l.setTier(&t.items[id], t.world.tierOf(id, 0))
		l.due.set(id, 0)
	}
}

func (t *tracker) run() *record {
	for {
		lane, watch, user := t.laneTimers.next(), t.watchTimers.next(), t.userTimers.next()
		switch t.now = max(t.now, min(lane.at, watch.at, user.at)); {
		case t.now >= horizon:
			return t.record
		case t.planAt <= t.now:
			t.replan()
		case lane.at <= t.now:
			t.laneTimers.set(lane.id, t.serve(t.lanes[lane.id]))
		case watch.at <= t.now:
			t.watchTimers.stop(watch.id)
			t.decide(watch.id, 0)
		default:
			t.userTimers.stop(user.id)
			t.release(user.id)
		}
	}
}

func (t *tracker) replan() {
	loads := make(map[string]polling.Load, len(t.lanes))
	for _, l := range t.lanes {
		l.load.InSeason = t.polling.IsInSeason(time.UnixMilli(l.guard.Health.GetSaleAtMs()), timeOf(t.now))
		loads[l.guard.Name] = l.load
	}
	t.plan, t.planAt = t.polling.Plan(loads), t.now+t.polling.PlanEvery()
}
