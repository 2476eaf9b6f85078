package match

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fareboard"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/match"
)

// routes is the boards of a batch. Each fare has a standing of its own, as a product has;
// the board only says which of them a watch is matched against.
type routes struct {
	// boards is keyed by packed route id.
	boards   map[string]*state.Board
	edited   map[uint64]bool
	rankings map[uint64]*fareboard.Ranking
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
	m.routes = routes{edited: map[uint64]bool{}, rankings: map[uint64]*fareboard.Ranking{}}
	m.routes.boards, err = Boards.Load(ctx, m.Tx, slices.Collect(maps.Keys(subjects)))
	return err
}

func (m *matcher) applyFare(price *schemas.Price) {
	item := price.GetItem()
	if fareboard.HasDeparted(item.GetFlight().GetDays(), m.Now) {
		return
	}
	key := matchWalkKey(item.SubjectID())
	walk, isSilent := m.rules.ApplyFare(m.editBoard(item.SubjectID()), m.edit(item.GetId()), price, m.walks.sweeps[key], m.Now)
	if walk != nil {
		m.walks.start(key, walk)
	}
	if isSilent {
		m.explain(price)
	}
}

func (m *matcher) importFares(history *schemas.History) {
	if item := history.GetItem(); !fareboard.HasDeparted(item.GetFlight().GetDays(), m.Now) {
		standing := m.edit(item.GetId())
		rules.Import(standing, history)
		rules.UpdateBoard(m.editBoard(item.SubjectID()), item, standing, nil, m.Now)
	}
}

// saveBoards also forgets the fares that have departed.
func (m *matcher) saveBoards() {
	for route := range m.routes.edited {
		departed, next := rules.Prune(m.board(route), m.Now)
		for _, id := range departed {
			Prices.Delete(m.Tx, ident.Pack(id))
		}
		if next.IsZero() {
			Boards.Delete(m.Tx, ident.Pack(route))
		} else {
			Boards.Put(m.Tx, ident.Pack(route), m.board(route))
			m.Tx.SetTimer(string(pruneKey(route)), next)
		}
	}
}

// loadPicks loads the standings of the fares that the cases turned out to need.
func (m *matcher) loadPicks(ctx context.Context) error {
	var ids []uint64
	for _, c := range m.cases {
		if c.pick != nil && c.item != 0 {
			ids = append(ids, c.item)
		}
	}
	return m.loadFares(ctx, ids)
}

func (m *matcher) board(route uint64) *state.Board { return m.routes.boards[ident.Pack(route)] }

func (m *matcher) editBoard(route uint64) *state.Board {
	if m.board(route) == nil {
		m.routes.boards[ident.Pack(route)] = &state.Board{}
	}
	m.routes.edited[route] = true
	return m.board(route)
}

func (m *matcher) ranking(route uint64) *fareboard.Ranking {
	if m.routes.rankings[route] == nil {
		m.routes.rankings[route] = fareboard.Rank(m.board(route), m.Now)
	}
	return m.routes.rankings[route]
}
