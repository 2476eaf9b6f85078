package match

import (
	"cmp"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

// Effect is what a verdict calls for.
type Effect struct {
	// Match is set when the standing price may now fire watches.
	Match bool
	// CatchUp is set when that price is not new, so some watches may be younger than it.
	CatchUp bool
	// Explain holds the prices that tell nobody, each with the reason, for the watches that it would have fired.
	Explain []*schemas.Price
}

// Apply brings an item's standing up to date with a verdict.
func (r Rules) Apply(standing *state.ItemPrice, price *schemas.Price) Effect {
	steppedBack := followClock(standing, price)
	dropFutureImport(standing, price)
	forgetReplaced(standing, price)
	effect := r.applyVerdict(standing, price)
	if steppedBack && !effect.Match {
		// A watch may be waiting on a timer that the wrong clock set.
		effect.Match, effect.CatchUp = true, true
	}
	return effect
}

func (r Rules) applyVerdict(standing *state.ItemPrice, price *schemas.Price) Effect {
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
		return Effect{Explain: []*schemas.Price{price}}

	case schemas.Verdict_VERDICT_GLITCH, schemas.Verdict_VERDICT_DISCARDED:
		isRetracted := current.GetSinceMs() == at && current.GetOffer().Hash() == price.GetOffer().Hash()
		if isRetracted {
			retract(standing)
		}
		isRestored := isRetracted || standing.GetInDoubt()
		// A wrong price says nothing against "sold out", which stands until the item is read again.
		standing.InDoubt = standing.GetInDoubt() && !price.GetOffer().Buyable()
		return Effect{Match: isRestored, CatchUp: isRestored, Explain: []*schemas.Price{price}}

	case schemas.Verdict_VERDICT_LATE:
		// A held price was real, but another had followed it by then.
		if at == standing.GetHeldAtMs() {
			return Effect{Explain: []*schemas.Price{because(price, ReasonSuperseded)}}
		}

	case schemas.Verdict_VERDICT_UNSPECIFIED:
	}
	return Effect{}
}

func retract(standing *state.ItemPrice) {
	removePoint(standing, standing.GetCurrent().GetSinceMs())
	if standing.GetPrevious() != nil {
		followCurrency(standing, standing.GetPrevious().GetOffer(), standing.GetCurrent().GetSinceMs())
	}
	standing.Current, standing.Previous = standing.GetPrevious(), nil
	if restored := standing.GetCurrent(); restored != nil {
		addPoint(standing, pointOf(restored.GetSinceMs(), restored.GetOffer()))
	}
}

func (r Rules) quote(standing *state.ItemPrice, price *schemas.Price) Effect {
	at, offer, current := price.GetObservedAtMs(), price.GetOffer(), standing.GetCurrent()
	if at < current.GetSinceMs() {
		return Effect{}
	}
	var effect Effect
	switch {
	case at == current.GetSinceMs():
	case !isWaiting(current):
		standing.Previous = current
	case whyUntellable(current.GetOffer()) != "":
	case isSameDeal(offer, current.GetOffer()):
		effect.Explain = append(effect.Explain, because(dealOf(standing, current), ReasonSuperseded))
	default:
		effect.Explain = append(effect.Explain, because(dealOf(standing, current), ReasonPriceGone))
	}
	if price.GetAfterFleeting() {
		markFleeting(standing, standing.GetPrevious().GetSinceMs())
	}
	followCurrency(standing, offer, at)
	removePoint(standing, at)
	creditListPrice(standing, offer, at)

	point := pointOf(at, offer)
	point.Transient = price.GetVerdict() == schemas.Verdict_VERDICT_UNCONFIRMED && offer.Buyable()
	before := r.pastOf(standing.GetHistory(), point)
	isRestock := (before.soldOut || price.GetAfterSoldOut()) && offer.Buyable()
	quote := &state.Quote{
		Offer: offer, SinceMs: at, DecidedAtMs: price.GetDecidedAtMs(), Source: price.GetSource(),
		Confirmed:  price.GetVerdict() != schemas.Verdict_VERDICT_UNCONFIRMED,
		Restocked:  isRestock,
		MayBeError: price.GetMayBeError(),
		Drop:       r.dropReason(offer, before),
		Upgraded:   r.isUpgrade(standing.GetPrevious().GetOffer(), offer),
		Comparison: before.comparison(offer.GetPrice().GetCurrency()),
	}
	if r.isPassingCurrency(standing.GetOtherCurrency(), at) {
		quote.Drop = ""
	}
	if before.last != 0 {
		quote.PreviousPrice = &schemas.Money{Minor: before.last, Currency: offer.GetPrice().GetCurrency()}
	}
	if quote.GetConfirmed() {
		standing.OwnCurrency = cmp.Or(standing.GetOwnCurrency(), offer.GetPrice().GetCurrency())
	}
	r.carryNews(standing.GetPrevious(), quote)
	if quote.GetDrop() == "" {
		quote.EarlierDrop = cmp.Or(r.restOfDrop(standing, quote), quote.GetEarlierDrop())
	}
	addPoint(standing, point)
	// What was withdrawn during the doubt has no timer to bring it back.
	wasInDoubt := standing.GetInDoubt()
	catchUp := wasInDoubt && quote.GetDrop() == "" && quote.GetEarlierDrop() != nil
	standing.Item, standing.Current, standing.InDoubt = withLabels(standing.GetItem(), price.GetItem()), quote, false

	switch {
	case whyUntellable(offer) != "":
		effect.Explain = append(effect.Explain, because(price, whyUntellable(offer)))
	case !quote.GetConfirmed():
		effect.Explain = append(effect.Explain, because(dealOf(standing, quote), price.GetReason()))
		// The confirmed price that it undercuts holds again.
		effect.Match, effect.CatchUp = wasInDoubt, wasInDoubt
	default:
		effect.Match, effect.CatchUp = true, catchUp
	}
	return effect
}

// isWaiting reports whether a quote is shown until the guard confirms it.
func isWaiting(quote *state.Quote) bool {
	return quote != nil && !quote.GetConfirmed() && quote.GetSource() != schemas.Source_SOURCE_IMPORT
}

// firmQuote gives the quote that may fire watches, or nil. While a lower price waits to be confirmed, the one before it holds.
func firmQuote(standing *state.ItemPrice) *state.Quote {
	switch current, before := standing.GetCurrent(), standing.GetPrevious(); {
	case current.GetConfirmed():
		return current
	case isWaiting(current) && before.GetConfirmed() && isSameDeal(current.GetOffer(), before.GetOffer()):
		return before
	default:
		return nil
	}
}

// isUpgrade leaves a fare that is also notably cheaper to be told as a drop.
func (r Rules) isUpgrade(from, to *schemas.Offer) bool {
	return fare.IsUpgrade(from.GetFare(), to.GetFare()) && isNoWorse(to, from.GetPrice()) &&
		!isAtLeastUnder(to.GetPrice().GetMinor(), from.GetPrice().GetMinor(), r.RefirePercent)
}

// Import adds history to an item's past. It replaces the price only if it is newer, and never alerts.
func Import(standing *state.ItemPrice, history *schemas.History) {
	readings := history.GetReadings()
	newest := readings[len(readings)-1]
	current := standing.GetCurrent()
	isNews := current.GetOffer().Hash() != newest.GetOffer().Hash() || current.GetSource() == schemas.Source_SOURCE_IMPORT
	if newest.GetObservedAtMs() > max(current.GetSinceMs(), standing.GetSeenAtMs()) && isNews {
		followCurrency(standing, newest.GetOffer(), newest.GetObservedAtMs())
		standing.Item, standing.Previous = withLabels(standing.GetItem(), history.GetItem()), nil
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
func StillHolds(standing *state.ItemPrice, alert *schemas.Alert) bool {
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
		(isSameDeal(firmQuote(standing).GetOffer(), alert.GetOffer()) || offer.Hash() == alert.GetOffer().Hash())
}

// isSameDeal reports whether the seller of an earlier offer still sells at that price or less.
func isSameDeal(offer, earlier *schemas.Offer) bool {
	return offer.GetSeller() == earlier.GetSeller() && isNoWorse(offer, earlier.GetPrice())
}

func isNoWorse(offer *schemas.Offer, price *schemas.Money) bool {
	return whyUntellable(offer) == "" && offer.GetPrice().GetCurrency() == price.GetCurrency() && offer.GetPrice().GetMinor() <= price.GetMinor()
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
