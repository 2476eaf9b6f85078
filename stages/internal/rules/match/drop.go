package match

import (
	"math"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// carryLife is how long, beyond the debounce, later quotes carry a drop or a restock forward.
const carryLife = 24 * time.Hour

// dropReason gives the rule by which an offer is a drop for watches without a target, or "" if it is no drop.
func (r Rules) dropReason(offer *schemas.Offer, before stats) string {
	minor := offer.GetPrice().GetMinor()
	if !offer.Buyable() || minor >= before.last {
		return ""
	}
	// Within a deal, only a new low of that deal counts.
	isNotable := isAtLeastUnder(minor, before.dealLow, r.MinDropPercent)
	isNewLow := isNotable && minor < before.low
	isBelowMean := isNotable &&
		r.isFarUnderMean(minor, before.mean) &&
		isAtLeastUnder(minor, before.median, r.MinDropPercent)

	// A big drop is measured from the usual price at most, so the end of a brief rise is none.
	from := min(before.dealLow, before.usual)
	isBigShare := isNotable && isMoreThanUnder(minor, from, r.MeanDropPercent)
	bigAmount, hasBigAmount := r.BigDrop[offer.GetPrice().GetCurrency()]
	isBigAmount := hasBigAmount && from-minor > bigAmount

	hasHistory := before.lengthMs >= r.MinHistory.Milliseconds()
	switch {
	case hasHistory && isNewLow:
		return ReasonNewLow
	case hasHistory && isBelowMean:
		return ReasonBelowMean
	case isBigShare || isBigAmount:
		return ReasonBigDrop
	case isNewLow:
		return ReasonNewLow
	default:
		return ""
	}
}

func (r Rules) isFarUnderMean(minor int64, mean float64) bool {
	return isMoreThanUnder(minor, int64(math.Round(mean)), r.MeanDropPercent)
}

// carryForward copies a recent drop or restock that still holds from one quote to the next. Otherwise a small
// change of price would hide it from a watch whose alert is still waiting.
func (r Rules) carryForward(from, to *state.Quote) {
	// A drop is carried under a deeper drop too, which may end before either has alerted.
	for _, drop := range []*state.Quote{from, from.GetEarlierDrop()} {
		if drop.GetDrop() != "" && to.GetEarlierDrop() == nil && isSameDeal(to.GetOffer(), drop.GetOffer()) {
			to.EarlierDrop = r.copyIfRecent(drop, to)
		}
	}
	if !to.GetRestocked() && to.GetOffer().Buyable() {
		to.EarlierRestock = r.copyIfRecent(restockOf(from), to)
	}
}

// copyIfRecent gives what an alert needs of an earlier quote, or nil if there is none or it is too old.
func (r Rules) copyIfRecent(earlier, current *state.Quote) *state.Quote {
	if !r.isRecent(earlier, current) {
		return nil
	}
	return &state.Quote{
		Offer:         earlier.GetOffer(),
		SinceMs:       earlier.GetSinceMs(),
		DecidedAtMs:   earlier.GetDecidedAtMs(),
		Drop:          earlier.GetDrop(),
		PreviousPrice: earlier.GetPreviousPrice(),
	}
}

func (r Rules) isRecent(earlier, current *state.Quote) bool {
	return earlier != nil && current.GetSinceMs()-earlier.GetSinceMs() <= (r.Debounce+carryLife).Milliseconds()
}

// remainingDrop gives what is left of the last drop after the price has risen part of the way back to quote.
// It is nil unless that much would have been a drop by itself.
func (r Rules) remainingDrop(item *state.ItemPrice, quote *state.Quote) *state.Quote {
	drop := dropOf(item.GetPrevious())
	if !r.isRecent(drop, quote) || !isSameDeal(drop.GetOffer(), quote.GetOffer()) {
		return nil
	}
	beforeDrop := r.statsBefore(item.GetHistory(), pointOf(drop.GetSinceMs(), quote.GetOffer()))
	reason := r.dropReason(quote.GetOffer(), beforeDrop)
	if reason == "" {
		return nil
	}
	return &state.Quote{
		Offer:         quote.GetOffer(),
		SinceMs:       drop.GetSinceMs(),
		DecidedAtMs:   drop.GetDecidedAtMs(),
		Drop:          reason,
		PreviousPrice: drop.GetPreviousPrice(),
	}
}

// dropOf gives a quote itself if it is a drop, or else the earlier drop that it carries, or nil.
func dropOf(quote *state.Quote) *state.Quote {
	if quote.GetDrop() != "" {
		return quote
	}
	return quote.GetEarlierDrop()
}

// restockOf gives a quote itself if it is a restock, or else the earlier restock that it carries, or nil.
func restockOf(quote *state.Quote) *state.Quote {
	if quote.GetRestocked() {
		return quote
	}
	return quote.GetEarlierRestock()
}

// wasHeldDrop reports whether a product's confirmed price is a fall that the guard first held. Watches without
// a target were then shown it as withheld, so they are owed a final answer even if it meets no rule.
func wasHeldDrop(item *state.ItemPrice) bool {
	quote := confirmedQuote(item)
	return quote != nil &&
		quote.GetOffer().GetFare() == nil &&
		item.GetHeldAtMs() == quote.GetSinceMs() &&
		quote.GetOffer().GetPrice().GetMinor() < quote.GetPreviousPrice().GetMinor()
}
