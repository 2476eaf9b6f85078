package match

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/base/watchlist"
	"github.com/pricetide/pricetide/schemas"
)

// Explain gives the alert that a watch would have had from a reading that tells nobody, or nil.
// If the reading is accepted after all, its alert has the same id.
func Explain(watch watchlist.Entry, price *schemas.Price, now time.Time) *schemas.Alert {
	if watch.HasExpired(now) || !watch.Wants(price.GetOffer().GetPrice()) || !watch.Dates.Covers(price.GetItem().GetFlight().GetDays()) {
		return nil
	}
	alert := newAlert(watch, schemas.AlertKind_ALERT_KIND_PRICE_DROP, price.GetItem(), price.GetObservedAtMs(), 0, now)
	alert.Offer, alert.PreviousPrice = price.GetOffer(), price.GetPreviousPrice()
	return alert
}

// Deal gives the standing price in the form that Explain takes. It has a previous
// price only if it concerns the watches without a target.
func Deal(standing *state.ItemPrice) *schemas.Price { return dealOf(standing, standing.GetCurrent()) }

func dealOf(standing *state.ItemPrice, quote *state.Quote) *schemas.Price {
	deal := &schemas.Price{Item: standing.GetItem(), Offer: quote.GetOffer(), ObservedAtMs: quote.GetSinceMs()}
	if quote.GetDrop() != "" || (quote.GetConfirmed() && wasHeldDrop(standing)) {
		deal.PreviousPrice = quote.GetPreviousPrice()
	}
	return deal
}

// because gives a price the reason that it tells nobody.
func because(price *schemas.Price, reason string) *schemas.Price {
	price.Reason = reason
	return price
}

// ExplainTargets gives the range of targets that Explain applies to.
func ExplainTargets(price *schemas.Price) (from, to int64) {
	offered, previous := price.GetOffer().GetPrice(), price.GetPreviousPrice()
	if offered.GetCurrency() == previous.GetCurrency() && offered.GetMinor() < previous.GetMinor() {
		return offered.TenThousandths(), watchlist.NoTarget
	}
	return offered.TenThousandths(), watchlist.NoTarget - 1
}
