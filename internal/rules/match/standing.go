package match

import (
	"cmp"
	"math"
	"time"

	"github.com/pricetide/pricetide/internal/fare"
	"github.com/pricetide/pricetide/internal/state"
	"github.com/pricetide/pricetide/schemas"
)

// newsLife is how long, beyond the debounce, a drop or restock outlives the quote that brought it.
const newsLife = 24 * time.Hour

// Effect is what a verdict calls for.
type Effect struct {
	// Match is set when the standing price may now fire watches.
	Match bool
	// CatchUp is set when that price is not new, so some watches may be younger than it.
	CatchUp bool
	// Explain is why the reading tells nobody, for the watches that it would have fired.
	Explain string
}

// Apply brings an item's standing up to date with a verdict.
func (r Rules) Apply(standing *state.Standing, price *schemas.Price) Effect {
	steppedBack := followClock(standing, price)
	dropFutureImport(standing, price)
	effect := r.applyVerdict(standing, price)
	if steppedBack && !effect.Match {
		// A watch may be waiting on a timer that the wrong clock set.
		effect.Match, effect.CatchUp = true, true
	}
	return effect
}

func (r Rules) applyVerdict(standing *state.Standing, price *schemas.Price) Effect {
	at, current := price.GetObservedAtMs(), standing.GetCurrent()
	switch price.GetVerdict() {
	case schemas.Verdict_VERDICT_ACCEPTED, schemas.Verdict_VERDICT_UNCONFIRMED:
		return r.quote(standing, price)

	case schemas.Verdict_VERDICT_STANDING:
		standing.SeenAtMs = max(standing.GetSeenAtMs(), at)
		// A live reading wins the item back from an import that was newer than its last change.
		// It also brings back a price that was forgotten, or is older than all that a restore could read.
		if current == nil || (current.GetSource() == schemas.Source_SOURCE_IMPORT && at > current.GetSinceMs()) {
			return r.quote(standing, price)
		}
		if current != nil && current.GetOffer().Hash() == price.GetOffer().Hash() {
			current.Offer = price.GetOffer() // Its coupon may be new.
		}
		wasInDoubt := standing.GetInDoubt()
		standing.InDoubt = false
		return Effect{Match: wasInDoubt, CatchUp: wasInDoubt}

	case schemas.Verdict_VERDICT_HELD, schemas.Verdict_VERDICT_QUARANTINED:
		standing.HeldAtMs = at
		standing.InDoubt = !isNoWorse(price.GetOffer(), current.GetOffer().GetPrice())
		return Effect{Explain: price.GetReason()}

	case schemas.Verdict_VERDICT_GLITCH, schemas.Verdict_VERDICT_DISCARDED:
		isRetracted := current.GetSinceMs() == at && current.GetOffer().Hash() == price.GetOffer().Hash()
		if isRetracted {
			retract(standing)
		}
		isRestored := isRetracted || standing.GetInDoubt()
		// A wrong price says nothing against "sold out", which stands until the item is read again.
		standing.InDoubt = standing.GetInDoubt() && !price.GetOffer().Buyable()
		return Effect{Match: isRestored, CatchUp: isRestored, Explain: price.GetReason()}

	case schemas.Verdict_VERDICT_LATE:
		// A held price was real, but another had followed it by then.
		if at == standing.GetHeldAtMs() {
			return Effect{Explain: ReasonSuperseded}
		}

	case schemas.Verdict_VERDICT_UNSPECIFIED:
	}
	return Effect{}
}

func retract(standing *state.Standing) {
	removePoint(standing, standing.GetCurrent().GetSinceMs())
	standing.Current, standing.Before = standing.GetBefore(), nil
	if restored := standing.GetCurrent(); restored != nil {
		// A reading in another currency took the trail with it.
		addPoint(standing, pointOf(restored.GetSinceMs(), restored.GetOffer()))
	}
}

func (r Rules) quote(standing *state.Standing, price *schemas.Price) Effect {
	at, offer, current := price.GetObservedAtMs(), price.GetOffer(), standing.GetCurrent()
	if at < current.GetSinceMs() {
		return Effect{}
	}
	if at > current.GetSinceMs() {
		standing.Before = current
	}
	forgetOtherCurrency(standing, offer)
	removePoint(standing, at)

	point := pointOf(at, offer)
	before := pastOf(standing.GetTrail(), point)
	quote := &state.Quote{
		Offer: offer, SinceMs: at, DecidedAtMs: price.GetDecidedAtMs(), Source: price.GetSource(),
		Confirmed:  price.GetVerdict() != schemas.Verdict_VERDICT_UNCONFIRMED,
		Restocked:  before.soldOut && offer.GetStock() == schemas.Stock_STOCK_IN,
		Drop:       r.dropReason(offer, before),
		Upgraded:   r.isUpgrade(standing.GetBefore().GetOffer(), offer),
		Comparison: before.comparison(offer.GetPrice().GetCurrency()),
	}
	if before.last != 0 {
		quote.PreviousPrice = &schemas.Money{Minor: before.last, Currency: offer.GetPrice().GetCurrency()}
	}
	if quote.GetConfirmed() {
		standing.OwnCurrency = cmp.Or(standing.GetOwnCurrency(), offer.GetPrice().GetCurrency())
	}
	r.carryNews(standing.GetBefore(), quote)
	if quote.GetDrop() == "" && quote.GetEarlierDrop() == nil {
		quote.EarlierDrop = r.restOfDrop(standing, quote)
	}
	addPoint(standing, point)
	// What was withdrawn during the doubt has no timer to bring it back.
	catchUp := standing.GetInDoubt() && quote.GetDrop() == "" && quote.GetEarlierDrop() != nil
	standing.Item, standing.Current, standing.InDoubt = withLabels(standing.GetItem(), price.GetItem()), quote, false

	switch {
	case whyUntellable(offer) != "":
		return Effect{Explain: whyUntellable(offer)}
	case !quote.GetConfirmed():
		return Effect{Explain: price.GetReason()}
	default:
		return Effect{Match: true, CatchUp: catchUp}
	}
}

// isUpgrade leaves a fare that is also notably cheaper to be told as a drop.
func (r Rules) isUpgrade(from, to *schemas.Offer) bool {
	return fare.IsUpgrade(from.GetFare(), to.GetFare()) && isNoWorse(to, from.GetPrice()) &&
		!isAtLeastUnder(to.GetPrice().GetMinor(), from.GetPrice().GetMinor(), r.RefirePercent)
}

// carryNews keeps a small change from hiding a drop or a restock that some watch still waits to hear of.
func (r Rules) carryNews(from, to *state.Quote) {
	carry := func(news *state.Quote) *state.Quote {
		if news == nil || r.isOldNews(news, to) {
			return nil
		}
		return &state.Quote{
			Offer: news.GetOffer(), SinceMs: news.GetSinceMs(), DecidedAtMs: news.GetDecidedAtMs(), Drop: news.GetDrop(), PreviousPrice: news.GetPreviousPrice(),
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
func (r Rules) restOfDrop(standing *state.Standing, quote *state.Quote) *state.Quote {
	drop := dropOf(standing.GetBefore())
	if drop == nil || r.isOldNews(drop, quote) || drop.GetOffer().GetSeller() != quote.GetOffer().GetSeller() {
		return nil
	}
	reason := r.dropReason(quote.GetOffer(), pastOf(standing.GetTrail(), pointOf(drop.GetSinceMs(), quote.GetOffer())))
	if reason == "" {
		return nil
	}
	return &state.Quote{Offer: quote.GetOffer(), SinceMs: drop.GetSinceMs(), DecidedAtMs: drop.GetDecidedAtMs(), Drop: reason, PreviousPrice: drop.GetPreviousPrice()}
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

// Import adds history to an item's past. It replaces the price only if it is newer, and never alerts.
func Import(standing *state.Standing, history *schemas.History) {
	readings := history.GetReadings()
	newest := readings[len(readings)-1]
	current := standing.GetCurrent()
	isNews := current.GetOffer().Hash() != newest.GetOffer().Hash() || current.GetSource() == schemas.Source_SOURCE_IMPORT
	if newest.GetObservedAtMs() > max(current.GetSinceMs(), standing.GetSeenAtMs()) && isNews {
		forgetOtherCurrency(standing, newest.GetOffer())
		standing.Item, standing.Before = withLabels(standing.GetItem(), history.GetItem()), nil
		standing.Current = &state.Quote{Offer: newest.GetOffer(), SinceMs: newest.GetObservedAtMs(), Source: schemas.Source_SOURCE_IMPORT}
	}
	current = standing.GetCurrent()
	for _, reading := range readings {
		if reading.GetOffer().GetPrice().GetCurrency() == current.GetOffer().GetPrice().GetCurrency() && reading.GetObservedAtMs() <= current.GetSinceMs() {
			addPoint(standing, pointOf(reading.GetObservedAtMs(), reading.GetOffer()))
		}
	}
	addPoint(standing, pointOf(current.GetSinceMs(), current.GetOffer()))
}

// StillHolds reports whether the deal of an alert can still be had.
func StillHolds(standing *state.Standing, alert *schemas.Alert) bool {
	offer := standing.GetCurrent().GetOffer()
	switch {
	case standing.GetOutage() != nil:
		return false
	case alert.GetKind() == schemas.AlertKind_ALERT_KIND_BETTER_CLASS && offer.GetFare().GetFareClass() != alert.GetOffer().GetFare().GetFareClass():
		return false
	case alert.GetKind() == schemas.AlertKind_ALERT_KIND_BACK_IN_STOCK:
		return offer.Buyable()
	}
	return !standing.GetInDoubt() && isSameDeal(offer, alert.GetOffer()) &&
		(standing.GetCurrent().GetConfirmed() || offer.Hash() == alert.GetOffer().Hash())
}

// isSameDeal reports whether the seller of an earlier offer still sells at that price or less.
func isSameDeal(offer, earlier *schemas.Offer) bool {
	return offer.GetSeller() == earlier.GetSeller() && isNoWorse(offer, earlier.GetPrice())
}

func isNoWorse(offer *schemas.Offer, price *schemas.Money) bool {
	return whyUntellable(offer) == "" && offer.GetPrice().GetCurrency() == price.GetCurrency() && offer.GetPrice().GetMinor() <= price.GetMinor()
}

func (r Rules) dropReason(offer *schemas.Offer, before past) string {
	minor := offer.GetPrice().GetMinor()
	if !offer.Buyable() || minor >= before.last {
		return ""
	}
	if before.lengthMs >= r.MinHistory.Milliseconds() && isAtLeastUnder(minor, before.last, r.MinDropPercent) {
		switch {
		case minor < before.low:
			return ReasonNewLow
		case compareScaled(minor, int64(math.Round(before.mean)), -r.MeanDropPercent) < 0:
			return ReasonBelowMean
		}
	}
	if big, isSet := r.BigDrops[offer.GetPrice().GetCurrency()]; isSet && before.last-minor > big {
		return ReasonBigDrop
	}
	return ""
}

func forgetOtherCurrency(standing *state.Standing, offer *schemas.Offer) {
	if standing.GetCurrent().GetOffer().GetPrice().GetCurrency() != offer.GetPrice().GetCurrency() {
		standing.Trail, standing.Peaks = nil, nil
	}
}

// withLabels keeps the labels that a newer reading lacks.
func withLabels(old, newer *schemas.Item) *schemas.Item {
	return &schemas.Item{
		Id:       newer.GetId(),
		Store:    newer.GetStore(),
		Flight:   newer.GetFlight(),
		Sku:      cmp.Or(newer.GetSku(), old.GetSku()),
		Url:      cmp.Or(newer.GetUrl(), old.GetUrl()),
		Title:    cmp.Or(newer.GetTitle(), old.GetTitle()),
		Gtin:     cmp.Or(newer.GetGtin(), old.GetGtin()),
		ImageUrl: cmp.Or(newer.GetImageUrl(), old.GetImageUrl()),
		Selector: newer.GetSelector(),
	}
}
