package match

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// followCurrency switches an item's price history to the currency of an offer that is about to become current.
//
// A page that changes currency usually changes back, so the longest history in another currency is set aside and
// brought back then. If the page returns to the item's own currency within a week, the other history is dropped.
func followCurrency(item *state.ItemPrice, offer *schemas.Offer, atMs int64) {
	from := item.GetCurrent().GetOffer().GetPrice().GetCurrency()
	to := offer.GetPrice().GetCurrency()
	if from == to {
		return
	}
	leaving := &state.CurrencyHistory{
		Currency: from,
		History:  item.GetHistory(),
		Peaks:    item.GetPeaks(),
		LeftAtMs: atMs,
	}
	if len(leaving.GetHistory()) > 0 {
		leaving.LengthMs = atMs - leaving.GetHistory()[0].GetAtMs()
	}

	saved := item.GetOtherCurrency()
	item.History, item.Peaks = nil, nil
	if saved.GetCurrency() == to {
		item.History, item.Peaks = saved.GetHistory(), saved.GetPeaks()
		item.OtherCurrency = nil
	}
	isQuickReturn := to == item.GetOwnCurrency() && leaving.GetLengthMs() < meanWindowMs
	if !isQuickReturn && leaving.GetLengthMs() > saved.GetLengthMs() {
		item.OtherCurrency = leaving
	}
}

// isInTransientCurrency reports whether a page changed currency so recently that it will probably change back.
// A drop does not alert meanwhile: on the return it would look like a new drop, and alert again.
func (r Rules) isInTransientCurrency(item *state.ItemPrice, atMs int64) bool {
	saved := item.GetOtherCurrency()
	return saved != nil && atMs-saved.GetLeftAtMs() < min(saved.GetLengthMs(), r.MinHistory.Milliseconds())
}
