package match

import (
	"cmp"
	"context"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/match"
)

func (m *matcher) loadStandings(ctx context.Context) (err error) {
	keys := make([]string, 0, len(m.Records)+len(m.Timers))
	for _, record := range m.Records {
		event := record.Event
		keys = append(keys, ident.Pack(cmp.Or(
			event.GetPrice().GetItem().GetId(), event.GetHistory().GetItem().GetId(), event.GetRematch().GetSubjectId(),
			event.GetOutage().GetItem().GetId())))
	}
	for _, key := range m.Timers {
		keys = append(keys, ident.Pack(timerKey(key).subject()))
	}
	m.standings, err = Prices.Load(ctx, m.Tx, keys)
	return err
}

func (m *matcher) applyRecords(context.Context) error {
	for _, record := range m.Records {
		switch event := record.Event.GetEvent().(type) {
		case *schemas.PriceEvent_Price:
			if event.Price.GetItem().GetFlight() != nil {
				m.applyFare(event.Price)
			} else {
				m.applyPrice(event.Price)
			}
		case *schemas.PriceEvent_History:
			if event.History.GetItem().GetFlight() != nil {
				m.importFares(event.History)
			} else {
				rules.Import(m.edit(event.History.GetItem().GetId()), event.History)
			}
		case *schemas.PriceEvent_Outage:
			subject := event.Outage.GetItem().GetId()
			m.match(subject, rules.ApplyOutage(m.edit(subject), event.Outage))
		case *schemas.PriceEvent_Rematch:
			ref := catalog.Ref{SubjectID: event.Rematch.GetSubjectId(), WatchID: event.Rematch.GetWatchId()}
			m.requests = append(m.requests, request{
				Ref: ref, withdrawn: event.Rematch.GetWithdrawnAlertId(), owner: event.Rematch.GetUserId(),
			})
		}
	}
	m.explainPassedDeals()
	m.saveBoards()
	return nil
}

func (m *matcher) applyPrice(price *schemas.Price) {
	subject := price.GetItem().GetId()
	effect := m.rules.Apply(m.edit(subject), price)
	m.match(subject, effect)
	if effect.Match && !effect.CatchUp {
		m.deals.offer(rules.Deal(m.standing(subject)))
	}
	for _, silent := range effect.Explain {
		m.explain(silent)
	}
}

func (m *matcher) match(subject uint64, effect rules.Effect) {
	key := matchWalkKey(subject)
	if walk := effect.NextScan(m.walks.sweeps[key]); walk != nil {
		m.walks.start(key, walk)
	}
}

// edit gives an item's standing, to be saved with the batch.
func (m *matcher) edit(subject uint64) *state.ItemPrice {
	key := ident.Pack(subject)
	if m.standings[key] == nil {
		m.standings[key] = &state.ItemPrice{}
	}
	m.standings[key].UpdatedAtMs = m.Now.UnixMilli()
	Prices.Put(m.Tx, key, m.standings[key])
	return m.standings[key]
}

func (m *matcher) standing(subject uint64) *state.ItemPrice { return m.standings[ident.Pack(subject)] }
