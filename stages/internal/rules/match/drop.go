package match

import (
	"math"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// newsLife is how long, beyond the debounce, a drop or restock outlives the quote that brought it.
const newsLife = 24 * time.Hour

// dropReason gives the rule by which an offer is a drop for watches without a target, or nothing.
func (r Rules) dropReason(offer *schemas.Offer, before past) string {
	minor := offer.GetPrice().GetMinor()
	if !offer.Buyable() || minor >= before.last {
		return ""
	}
	// Within a deal, only a new low of that deal is news.
	isStep := isAtLeastUnder(minor, before.dealLow, r.MinDropPercent)
	isLow := isStep && minor < before.low
	hasHistory := before.lengthMs >= r.MinHistory.Milliseconds()
	// The end of a spell at a higher price is no drop.
	from := min(before.dealLow, before.usual)
	amount, hasAmount := r.BigDrop[offer.GetPrice().GetCurrency()]
	switch {
	case hasHistory && isLow:
		return ReasonNewLow
	case hasHistory && isStep && r.isUnderMean(minor, before.mean) && isAtLeastUnder(minor, before.median, r.MinDropPercent):
		return ReasonBelowMean
	case isStep && compareScaled(minor, from, -r.MeanDropPercent) < 0, hasAmount && from-minor > amount:
		return ReasonBigDrop
	case isLow:
		return ReasonNewLow
	default:
		return ""
	}
}

func (r Rules) isUnderMean(minor int64, mean float64) bool {
	return compareScaled(minor, int64(math.Round(mean)), -r.MeanDropPercent) < 0
}

// carryNews keeps a small change from hiding a drop or a restock that some watch still waits to hear of.
func (r Rules) carryNews(from, to *state.Quote) {
	carry := func(news *state.Quote) *state.Quote {
		if news == nil || r.isOldNews(news, to) {
			return nil
		}
		return &state.Quote{
			Offer: news.GetOffer(), SinceMs: news.GetSinceMs(), DecidedAtMs: news.GetDecidedAtMs(), Drop: news.GetDrop(),
			PreviousPrice: news.GetPreviousPrice(),
		}
	}
	// A drop is kept under a deeper one too, which may end before either is told.
	for _, news := range []*state.Quote{from, from.GetEarlierDrop()} {
		if news.GetDrop() != "" && to.GetEarlierDrop() == nil && isSameDeal(to.GetOffer(), news.GetOffer()) {
			to.EarlierDrop = carry(news)
		}
	}
	if !to.GetRestocked() && to.GetOffer().Buyable() {
		to.EarlierRestock = carry(restockOf(from))
	}
}

// restOfDrop gives what is left of the last drop after a rise, if that much would have been a drop by itself.
func (r Rules) restOfDrop(standing *state.ItemPrice, quote *state.Quote) *state.Quote {
	drop := dropOf(standing.GetPrevious())
	if drop == nil || r.isOldNews(drop, quote) || !isNoWorse(drop.GetOffer(), quote.GetOffer().GetPrice()) ||
		drop.GetOffer().GetSeller() != quote.GetOffer().GetSeller() {
		return nil
	}
	reason := r.dropReason(quote.GetOffer(), r.pastOf(standing.GetHistory(), pointOf(drop.GetSinceMs(), quote.GetOffer())))
	if reason == "" {
		return nil
	}
	return &state.Quote{
		Offer: quote.GetOffer(), SinceMs: drop.GetSinceMs(), DecidedAtMs: drop.GetDecidedAtMs(), Drop: reason,
		PreviousPrice: drop.GetPreviousPrice(),
	}
}

func (r Rules) isOldNews(news, now *state.Quote) bool {
	return now.GetSinceMs()-news.GetSinceMs() > (r.Debounce + newsLife).Milliseconds()
}

// dropOf gives the quote whose drop holds under this one, or nil.
func dropOf(quote *state.Quote) *state.Quote {
	if quote.GetDrop() != "" {
		return quote
	}
	return quote.GetEarlierDrop()
}

// restockOf gives the quote whose restock holds under this one, or nil.
func restockOf(quote *state.Quote) *state.Quote {
	if quote.GetRestocked() {
		return quote
	}
	return quote.GetEarlierRestock()
}
