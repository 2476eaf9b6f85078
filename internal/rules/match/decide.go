package match

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/internal/state"
	"github.com/pricetide/pricetide/schemas"
)

// maxTellings is more alerts than can be awaiting withdrawal at once.
const maxTellings = 3

// Case is one watch before its item's standing price.
type Case struct {
	Watch catalog.Entry
	// CreatedAtMs may be left zero for a watch that was there when the price came.
	CreatedAtMs int64
	Standing    *state.Standing
	StorePaused bool
	Now         time.Time
}

// Decision has no Alert if the price means nothing to the watch.
type Decision struct {
	Alert *schemas.Alert
	// Withheld is why the alert is not to be sent; empty if it is.
	Withheld string
	// RetryAt is when a withheld alert should be decided again, or zero.
	RetryAt time.Time
}

// Targets gives the range of targets that a standing price can matter to; ok is false if there is none.
func Targets(standing *state.Standing) (from, to int64, ok bool) {
	quote := standing.GetCurrent()
	from, to = quote.GetOffer().GetPrice().TenThousandths(), catalog.NoTarget-1
	if quote.GetRestocked() {
		from = 0
	}
	if quote.GetRestocked() || quote.GetDrop() != "" || wasHeldDrop(standing) {
		to = catalog.NoTarget
	}
	return from, to, canFire(standing)
}

// Decide says what a watch is to hear. If that is an alert, it is noted in told.
func (r Rules) Decide(c Case, kind schemas.AlertKind, told *state.Told) Decision {
	if !canFire(c.Standing) || hasExpired(c.Watch, c.Now) {
		return Decision{}
	}
	quote := c.Standing.GetCurrent()
	var last *state.Telling
	if tellings := told.GetTellings(); len(tellings) > 0 {
		last = tellings[len(tellings)-1]
	}
	reason, withheld := r.trigger(c, kind, last)
	if (reason == "" && withheld == "") || last.GetSinceMs() == quote.GetSinceMs() {
		return Decision{}
	}

	var withdrawals uint32
	if told.GetWithdrawnSinceMs() == quote.GetSinceMs() {
		withdrawals = told.GetWithdrawals()
	}
	alert := newAlert(c.Watch, kind, quote.GetSinceMs(), withdrawals, c.Now)
	alert.Item, alert.Offer, alert.PreviousPrice, alert.Reason = c.Standing.GetItem(), quote.GetOffer(), quote.GetPreviousPrice(), reason

	switch readyAt := time.UnixMilli(last.GetToldAtMs()).Add(r.Debounce); {
	case withheld != "":
		return Decision{Alert: alert, Withheld: withheld}
	case last != nil && c.Now.Before(readyAt):
		return Decision{Alert: alert, Withheld: ReasonDebounce, RetryAt: readyAt}
	case c.StorePaused:
		return Decision{Alert: alert, Withheld: ReasonStorePaused, RetryAt: c.Now.Add(r.PausedRetry)}
	}
	told.Tellings = append(told.Tellings[max(len(told.Tellings)+1-maxTellings, 0):], &state.Telling{
		AlertId: alert.GetId(), Price: quote.GetOffer().GetPrice(), SinceMs: quote.GetSinceMs(),
		ToldAtMs: c.Now.UnixMilli(), BeforeMinor: quote.GetPreviousPrice().GetMinor(),
	})
	return Decision{Alert: alert}
}

// trigger gives the rule that the price meets, and the one that overrules it.
func (r Rules) trigger(c Case, kind schemas.AlertKind, last *state.Telling) (reason, withheld string) {
	quote := c.Standing.GetCurrent()
	price := quote.GetOffer().GetPrice()
	// A target can be met in advance; a drop or a restock is news only to those who were watching.
	wasWatching := c.CreatedAtMs <= quote.GetDecidedAtMs()
	switch {
	case kind == schemas.AlertKind_ALERT_KIND_BACK_IN_STOCK:
		if c.Watch.BackInStock && quote.GetRestocked() && wasWatching {
			return ReasonBackInStock, ""
		}
		return "", ""
	case !IsWanted(c.Watch, price):
		return "", ""
	case c.Watch.Target != catalog.NoTarget:
		reason = ReasonTargetMet
	case !wasWatching:
		return "", ""
	case quote.GetDrop() != "":
		reason = quote.GetDrop()
	case wasHeldDrop(c.Standing):
		return "", ReasonSmallDrop
	default:
		return "", ""
	}
	if last == nil || last.GetPrice().GetCurrency() != price.GetCurrency() ||
		isAtLeastUnder(price.GetMinor(), last.GetPrice().GetMinor(), r.RefirePercent) || r.hasRearmed(c, last) {
		return reason, ""
	}
	return reason, ReasonAlreadyTold
}

// hasRearmed looks back at the peak since the last alert, so that a rise costs nothing per watch.
func (r Rules) hasRearmed(c Case, last *state.Telling) bool {
	peak := &schemas.Money{Minor: peakSince(c.Standing, last.GetSinceMs()), Currency: last.GetPrice().GetCurrency()}
	if c.Watch.Target != catalog.NoTarget {
		return isAtLeastOver(peak.TenThousandths(), c.Watch.Target, r.RearmPercent)
	}
	if last.GetBeforeMinor() <= last.GetPrice().GetMinor() {
		// The watch had a target then, and the price had not dropped to meet it.
		return isAtLeastOver(peak.GetMinor(), last.GetPrice().GetMinor(), r.RearmPercent)
	}
	return peak.GetMinor() >= last.GetBeforeMinor()
}

// Explain gives the alert that a watch would have had from a reading that tells nobody, or nil.
// If the reading is accepted after all, its alert has the same id.
func Explain(watch catalog.Entry, price *schemas.Price, now time.Time) *schemas.Alert {
	if hasExpired(watch, now) || !IsWanted(watch, price.GetOffer().GetPrice()) {
		return nil
	}
	alert := newAlert(watch, schemas.AlertKind_ALERT_KIND_PRICE_DROP, price.GetObservedAtMs(), 0, now)
	alert.Item, alert.Offer, alert.PreviousPrice = price.GetItem(), price.GetOffer(), price.GetPreviousPrice()
	return alert
}

// ExplainTargets gives the range of targets that Explain applies to.
func ExplainTargets(price *schemas.Price) (from, to int64) {
	offered, previous := price.GetOffer().GetPrice(), price.GetPreviousPrice()
	if offered.GetCurrency() == previous.GetCurrency() && offered.GetMinor() < previous.GetMinor() {
		return offered.TenThousandths(), catalog.NoTarget
	}
	return offered.TenThousandths(), catalog.NoTarget - 1
}

// Withdraw makes an alert count as never told, and reports whether told knew of it.
func Withdraw(told *state.Told, alertID uint64) bool {
	at := slices.IndexFunc(told.GetTellings(), func(telling *state.Telling) bool { return telling.GetAlertId() == alertID })
	if at < 0 {
		return false
	}
	if since := told.Tellings[at].GetSinceMs(); since > told.GetWithdrawnSinceMs() {
		told.WithdrawnSinceMs, told.Withdrawals = since, 1
	} else if since == told.GetWithdrawnSinceMs() {
		told.Withdrawals++
	}
	told.Tellings = slices.Delete(told.Tellings, at, at+1)
	return true
}

func newAlert(watch catalog.Entry, kind schemas.AlertKind, observedAtMs int64, withdrawals uint32, now time.Time) *schemas.Alert {
	alert := &schemas.Alert{
		Id:      ident.Derive("alert", ident.Pack(watch.WatchID, uint64(kind), uint64(observedAtMs), uint64(withdrawals))),
		WatchId: watch.WatchID, UserId: watch.UserID, Kind: kind, ObservedAtMs: observedAtMs, DecidedAtMs: now.UnixMilli(),
	}
	if watch.Target != catalog.NoTarget {
		alert.Target = &schemas.Target{TenThousandths: watch.Target, Currency: watch.Currency}
	}
	return alert
}

func canFire(standing *state.Standing) bool {
	return standing.GetCurrent().GetConfirmed() && standing.GetCurrent().GetOffer().Buyable() && !standing.GetInDoubt()
}

// IsWanted reports whether a price is within a watch's target and currency.
func IsWanted(watch catalog.Entry, price *schemas.Money) bool {
	return price.TenThousandths() <= watch.Target && (watch.Currency == "" || watch.Currency == price.GetCurrency())
}

func hasExpired(watch catalog.Entry, now time.Time) bool {
	return watch.ExpiresAtMs != 0 && watch.ExpiresAtMs <= now.UnixMilli()
}

// wasHeldDrop is true if watches without a target were told to wait for the standing price.
func wasHeldDrop(standing *state.Standing) bool {
	quote := standing.GetCurrent()
	return standing.GetHeldAtMs() == quote.GetSinceMs() && quote.GetOffer().GetPrice().GetMinor() < quote.GetPreviousPrice().GetMinor()
}
