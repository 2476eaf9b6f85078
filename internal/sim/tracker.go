package sim

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/pricetide/pricetide/internal/rules/configured"
	"github.com/pricetide/pricetide/internal/rules/guard"
	"github.com/pricetide/pricetide/internal/rules/match"
	"github.com/pricetide/pricetide/internal/rules/notify"
	"github.com/pricetide/pricetide/internal/rules/polling"
	"github.com/pricetide/pricetide/internal/state"
	"github.com/pricetide/pricetide/schemas"
)

// tracker stands in for the stages: it keeps state and timers in memory, and leaves every decision to the rules.
type tracker struct {
	world     *world
	record    *record
	dice      dice
	now       moment
	unguarded bool

	polling polling.Rules
	match   match.Rules
	notify  notify.Rules
	// requestGap has the margin that the polite client keeps.
	requestGap time.Duration

	lanes   []*lane
	items   []item
	tolds   []state.Told
	inboxes []state.Inbox
	// The timers are by lane, watch and user.
	laneTimers, watchTimers, userTimers *timers
}

// item is what the stages know of a product.
type item struct {
	label *schemas.Item
	lane  *lane

	pace polling.Pace
	// recheck is from the earliest to the latest confirmation asked for; it is zero if none is.
	recheck span
	// last is the page behind the validators; offer is the last price read.
	last  offer
	offer *schemas.Offer
	near  int

	seen     state.Seen
	standing state.Standing
}

func newTracker(w *world, opts Options) *tracker {
	cfg := opts.Config
	gaps := cfg.Polling
	t := &tracker{
		world: w, record: newRecord(w), dice: dice{rand.New(rand.NewPCG(opts.Seed, 1))}, unguarded: opts.Unguarded,
		polling:    polling.Rules{Start: gaps.Start, Floor: gaps.Floor, Ceiling: gaps.Ceiling, Hot: gaps.Hot, Warm: gaps.Warm}.Resolved(),
		match:      configured.Match(cfg),
		notify:     notify.Rules{DigestWait: cfg.Notify.DigestWait, MinGap: cfg.Notify.MinGap, DailyCap: cfg.Notify.DailyCap, FreshFor: cfg.FreshFor()},
		requestGap: time.Duration(1100/cfg.Fetch.Rate) * time.Millisecond,
		items:      make([]item, len(w.products)), tolds: make([]state.Told, len(w.watches)), inboxes: make([]state.Inbox, len(w.zones)),
		laneTimers: newTimers(len(w.shops)), watchTimers: newTimers(len(w.watches)), userTimers: newTimers(len(w.zones)),
	}
	for i, s := range w.shops {
		l := &lane{shop: s, due: newTimers(len(t.items)), urgent: newTimers(len(t.items)), guard: &guard.Store{
			Rules: configured.Guard(cfg), Name: fmt.Sprintf("shop%d.example", i), Polled: len(s.products),
			Health: &state.Health{}, Evidence: &state.Evidence{}, Items: map[uint64]*state.Guarded{},
		}}
		for _, id := range s.products {
			t.items[id].label, t.items[id].lane = &schemas.Item{Id: uint64(id), Store: l.guard.Name}, l
			l.due.set(id, 0)
		}
		t.lanes = append(t.lanes, l)
		t.laneTimers.set(i, 0)
	}
	return t
}

func (t *tracker) run() *record {
	for {
		lane, watch, user := t.laneTimers.next(), t.watchTimers.next(), t.userTimers.next()
		switch t.now = max(t.now, min(lane.at, watch.at, user.at)); {
		case t.now >= horizon:
			return t.record
		case lane.at <= t.now:
			t.laneTimers.set(lane.id, t.serve(t.lanes[lane.id]))
		case watch.at <= t.now:
			t.watchTimers.stop(watch.id)
			t.decide(watch.id)
		default:
			t.userTimers.stop(user.id)
			t.release(user.id)
		}
	}
}
