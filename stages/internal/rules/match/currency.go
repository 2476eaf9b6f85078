package match

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// followCurrency gives a standing the past that it has in an offer's currency. It comes before the offer is made current.
// The longest past is kept meanwhile, since a page that shows another currency usually goes back. A spell of under a week leaves no trace.
func followCurrency(standing *state.ItemPrice, offer *schemas.Offer, atMs int64) {
	from, to := standing.GetCurrent().GetOffer().GetPrice().GetCurrency(), offer.GetPrice().GetCurrency()
	if from == to {
		return
	}
	left := &state.CurrencyHistory{Currency: from, History: standing.GetHistory(), Peaks: standing.GetPeaks(), LeftAtMs: atMs}
	if len(left.GetHistory()) > 0 {
		left.LengthMs = atMs - left.GetHistory()[0].GetAtMs()
	}
	shelf := standing.GetOtherCurrency()
	standing.History, standing.Peaks = nil, nil
	if shelf.GetCurrency() == to {
		standing.History, standing.Peaks, standing.OtherCurrency = shelf.GetHistory(), shelf.GetPeaks(), nil
	}
	isHome := to == standing.GetOwnCurrency() && left.GetLengthMs() < meanWindowMs
	if !isHome && left.GetLengthMs() > shelf.GetLengthMs() {
		standing.OtherCurrency = left
	}
}

// isPassingCurrency reports whether a page has shown its currency so briefly that it will probably go back to the last.
// A drop is then left for the return, where it could not be told from one that was new.
func (r Rules) isPassingCurrency(shelf *state.CurrencyHistory, atMs int64) bool {
	return shelf != nil && atMs-shelf.GetLeftAtMs() < min(shelf.GetLengthMs(), r.MinHistory.Milliseconds())
}
