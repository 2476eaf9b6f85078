package match

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/internal/latest"
	rules "github.com/pricetide/pricetide/internal/rules/match"
	"github.com/pricetide/pricetide/internal/state"
	"github.com/pricetide/pricetide/schemas"
)

// routes is the boards of a batch. Each fare has a standing of its own, as a product has;
// the board only says which of them a watch is matched against.
type routes struct {
	// boards is keyed by packed route id.
	boards   map[string]*state.Board
	edited   map[uint64]bool
	rankings map[uint64]*rules.Ranking
}

func (m *matcher) loadBoards(ctx context.Context) (err error) {
	subjects := map[string]bool{}
	for _, record := range m.Records {
		event := record.Event
		route := cmp.Or(event.GetPrice().GetItem(), event.GetHistory().GetItem()).GetFlight().GetRoute()
		if id := cmp.Or(route.GetId(), event.GetRematch().GetSubjectId()); id != 0 {
			subjects[ident.Pack(id)] = true
		}
	}
	for _, key := range m.Timers {
		subjects[ident.Pack(timerKey(key).subject())] = true
	}
	m.routes = routes{edited: map[uint64]bool{}, rankings: map[uint64]*rules.Ranking{}}
	m.routes.boards, err = latest.Boards.Load(ctx, m.Tx, slices.Collect(maps.Keys(subjects)))
	return err
}

func (m *matcher) applyFare(price *schemas.Price) {
	item := price.GetItem()
	if rules.HasDeparted(item.GetFlight().GetDays(), m.Now) {
		return
	}
	standing := m.edit(item.GetId())
	effect := m.rules.Apply(standing, price)
	if changed := rules.Post(m.editBoard(item.SubjectID()), item, standing, price, m.Now); changed != nil {
		key := matchWalkKey(item.SubjectID())
		under := m.walks.sweeps[key]
		// Those that a walk under way has yet to reach may hold watches younger than its news.
		isOld := effect.CatchUp || price.GetVerdict() != schemas.Verdict_VERDICT_ACCEPTED || under.GetCatchUp() || len(under.GetAfter()) > 0
		m.walks.start(key, &state.Sweep{CatchUp: isOld, Changed: mergeChanged(under.GetChanged(), changed)})
	}
	// Every fare is held or unconfirmed at first, on every date, which is not worth a word to each watch.
	isWaiting := price.GetVerdict() == schemas.Verdict_VERDICT_HELD || price.GetVerdict() == schemas.Verdict_VERDICT_UNCONFIRMED
	if effect.Explain != "" && !isWaiting {
		m.explain(price, effect.Explain)
	}
}

func mergeChanged(all []*state.Slot, changed *state.Slot) []*state.Slot {
	for _, slot := range all {
		if slot.GetItemId() == changed.GetItemId() {
			slot.Minor = min(slot.GetMinor(), changed.GetMinor())
			return all
		}
	}
	return append(all, changed)
}

func (m *matcher) importFares(history *schemas.History) {
	if item := history.GetItem(); !rules.HasDeparted(item.GetFlight().GetDays(), m.Now) {
		standing := m.edit(item.GetId())
		rules.Import(standing, history)
		rules.Post(m.editBoard(item.SubjectID()), item, standing, nil, m.Now)
	}
}

// saveBoards also forgets the fares that have departed.
func (m *matcher) saveBoards() {
	for route := range m.routes.edited {
		departed, next := rules.Prune(m.board(route), m.Now)
		for _, id := range departed {
			latest.Standings.Delete(m.Tx, ident.Pack(id))
		}
		if next.IsZero() {
			latest.Boards.Delete(m.Tx, ident.Pack(route))
		} else {
			latest.Boards.Put(m.Tx, ident.Pack(route), m.board(route))
			m.Tx.SetTimer(string(pruneKey(route)), next)
		}
	}
}

func (m *matcher) visitRoute(route uint64, sweep *state.Sweep, entry catalog.Entry) {
	if !slices.ContainsFunc(sweep.GetChanged(), func(slot *state.Slot) bool { return entry.Dates.Covers(slot.GetDays()) }) {
		return
	}
	c := m.caseOf(route, entry, 0, false)
	switch isNews := slices.ContainsFunc(sweep.GetChanged(), func(slot *state.Slot) bool { return slot.GetItemId() == c.item }); {
	case !isNews:
		// Its best fare is as it was: that can meet a target, but is no drop.
		c.createdAtMs, c.quiet = m.Now.UnixMilli()+1, true
	case sweep.GetCatchUp() && (entry.Target == catalog.NoTarget || entry.BetterClass):
		m.requests = append(m.requests, request{Ref: catalog.Ref{SubjectID: route, WatchID: entry.WatchID}})
		return
	}
	m.cases = append(m.cases, c)
}

// loadPicks loads the standings of the fares that the cases turned out to need.
func (m *matcher) loadPicks(ctx context.Context) error {
	var ids []uint64
	for _, c := range m.cases {
		if c.pick != nil && c.item != 0 {
			ids = append(ids, c.item)
		}
	}
	if err := m.loadFares(ctx, ids); err != nil {
		return err
	}
	for i, c := range m.cases {
		if c.createdAtMs == 0 { // A walk found the watch, so it was there when the fare was decided.
			m.cases[i].createdAtMs = m.standing(c.item).GetCurrent().GetDecidedAtMs()
		}
	}
	return nil
}

func (m *matcher) board(route uint64) *state.Board { return m.routes.boards[ident.Pack(route)] }

func (m *matcher) editBoard(route uint64) *state.Board {
	if m.board(route) == nil {
		m.routes.boards[ident.Pack(route)] = &state.Board{}
	}
	m.routes.edited[route] = true
	return m.board(route)
}

func (m *matcher) ranking(route uint64) *rules.Ranking {
	if m.routes.rankings[route] == nil {
		m.routes.rankings[route] = rules.Rank(m.board(route), m.Now)
	}
	return m.routes.rankings[route]
}
