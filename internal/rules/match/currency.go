package match

import (
	"github.com/pricetide/pricetide/internal/state"
	"github.com/pricetide/pricetide/schemas"
)

// followCurrency gives a standing the past that it has in an offer's currency. It comes before the offer is made current.
// The longest past is kept meanwhile, since a page that shows another currency usually goes back.
func followCurrency(standing *state.Standing, offer *schemas.Offer, atMs int64) {
	from, to := standing.GetCurrent().GetOffer().GetPrice().GetCurrency(), offer.GetPrice().GetCurrency()
	if from == to {
		return
	}
	left := &state.Shelf{Currency: from, Trail: standing.GetTrail(), Peaks: standing.GetPeaks()}
	if len(left.GetTrail()) > 0 {
		left.LengthMs = atMs - left.GetTrail()[0].GetAtMs()
	}
	shelf := standing.GetShelf()
	standing.Trail, standing.Peaks = nil, nil
	if shelf.GetCurrency() == to {
		standing.Trail, standing.Peaks, standing.Shelf = shelf.GetTrail(), shelf.GetPeaks(), nil
	}
	if left.GetLengthMs() > shelf.GetLengthMs() {
		standing.Shelf = left
	}
}

// foreignPrice gives a quote's price if it is in another currency than an offer, or nil.
func foreignPrice(quote *state.Quote, offer *schemas.Offer) *schemas.Money {
	if price := quote.GetOffer().GetPrice(); price.GetCurrency() != offer.GetPrice().GetCurrency() {
		return price
	}
	return nil
}

// wasToldAbroad reports whether a drop, found as a page went back to its currency, was told in the other one and never ended there.
func (r Rules) wasToldAbroad(told *state.Told, news *state.Quote) bool {
	last, foreign := lastTelling(told, ""), news.GetForeignPrice()
	return foreign != nil && last.GetPrice().GetCurrency() == foreign.GetCurrency() && foreign.GetMinor() < last.GetBeforeMinor() &&
		!isAtLeastUnder(foreign.GetMinor(), last.GetPrice().GetMinor(), r.RefirePercent)
}
