package match

import (
	"maps"
	"slices"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/match"
)

// explain starts a scan that records, for each watch that a price would have fired, why it sends no alert.
func (m *matcher) explain(price *schemas.Price) {
	m.scans.start(explainScanKey(price), &state.WatchScan{Explain: price})
}

// explainMissedDeals explains the deals that came and went within the batch, and so were never matched.
func (m *matcher) explainMissedDeals() {
	for _, id := range slices.Sorted(maps.Keys(m.bestDeals)) {
		deal := m.bestDeals[id]
		if missed := rules.MissedDeal(deal, m.item(id), m.scans.byKey[explainScanKey(deal)]); missed != nil {
			m.explain(missed)
		}
	}
}

// emitWithheld records on the deliveries topic that an alert is not sent, and why.
func (m *matcher) emitWithheld(alert *schemas.Alert, reason string) {
	outcome := &schemas.Outcome{
		Alert:       alert,
		Disposition: schemas.Disposition_DISPOSITION_WITHHELD,
		Reason:      reason,
		AtMs:        m.Now.UnixMilli(),
	}
	pipeline.Deliveries.Emit(m.Tx, &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Outcome{Outcome: outcome}})
}
