package match

import (
	"maps"
	"slices"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/base/watchlist"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/match"
)

// explain records, for each watch that a price would have fired, why it tells nobody.
func (m *matcher) explain(price *schemas.Price) {
	m.walks.start(explainWalkKey(price), &state.WatchScan{Explain: price})
}

// deals holds each item's lowest price of a batch that could have fired watches.
type deals map[uint64]*schemas.Price

func (d deals) offer(price *schemas.Price) {
	subject := price.GetItem().GetId()
	if best := d[subject]; best == nil || price.GetOffer().GetPrice().GetMinor() < best.GetOffer().GetPrice().GetMinor() {
		d[subject] = price
	}
}

// explainPassedDeals accounts for those that came and went within the batch, and so were never matched.
func (m *matcher) explainPassedDeals() {
	for _, subject := range slices.Sorted(maps.Keys(m.deals)) {
		deal := m.deals[subject]
		switch m.walks.sweeps[explainWalkKey(deal)].GetExplain().GetVerdict() {
		case schemas.Verdict_VERDICT_GLITCH, schemas.Verdict_VERDICT_DISCARDED: // The guard has given a better reason.
		default:
			if !rules.StillHolds(m.standing(subject), &schemas.Alert{Offer: deal.GetOffer()}) {
				deal.Reason = rules.ReasonPriceGone
				m.explain(deal)
			}
		}
	}
}

// explainSoldOut answers a new or edited watch whose target is met by what cannot be bought.
func (m *matcher) explainSoldOut(entry watchlist.Entry, standing *state.ItemPrice) {
	quote := standing.GetCurrent()
	if quote == nil || quote.GetOffer().Buyable() || entry.Target == watchlist.NoTarget {
		return
	}
	if alert := rules.Explain(entry, rules.Deal(standing), m.Now); alert != nil {
		m.withhold(alert, rules.ReasonSoldOut)
	}
}

func (m *matcher) withhold(alert *schemas.Alert, reason string) {
	pipeline.Deliveries.Emit(m.Tx, &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Outcome{Outcome: &schemas.Outcome{
		Alert: alert, Disposition: schemas.Disposition_DISPOSITION_WITHHELD, Reason: reason, AtMs: m.Now.UnixMilli(),
	}}})
}
