package match

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/base/watchlist"
	"github.com/pricetide/pricetide/internal/flights/fareboard"
	"github.com/pricetide/pricetide/schemas"
)

// maxTellings is more alerts than can be awaiting withdrawal at once.
const maxTellings = 3

// Case is one watch before its item's standing price.
type Case struct {
	Watch watchlist.Entry
	// CreatedAtMs may be zero, for a watch that was there when the price was decided.
	CreatedAtMs int64
	Price       *state.ItemPrice
	// Pick is set for a route. Standing is then that of its best fare.
	Pick        *fareboard.Pick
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
// With catchUp, that includes the watches that may have missed an earlier drop or restock.
func Targets(standing *state.ItemPrice, catchUp bool) (from, to int64, ok bool) {
	quote := firmQuote(standing)
	from, to = quote.GetOffer().GetPrice().TenThousandths(), watchlist.NoTarget-1
	switch {
	case standing.GetOutage() != nil:
		return 0, watchlist.NoTarget, true
	case quote.GetRestocked(), catchUp && restockOf(quote) != nil:
		from, to = 0, watchlist.NoTarget
	case quote.GetDrop() != "", catchUp && dropOf(quote) != nil, wasHeldDrop(standing):
		to = watchlist.NoTarget
	}
	return from, to, canFire(standing)
}

// Decide says what a watch is to hear. If that is an alert, it is noted in told.
func (r Rules) Decide(c Case, kind schemas.AlertKind, told *state.AlertLog) Decision {
	switch {
	case c.Watch.HasExpired(c.Now):
		return Decision{}
	case kind == schemas.AlertKind_ALERT_KIND_WATCH_FAILING:
		return decideOutage(c, told)
	case !canFire(c.Price):
		return Decision{}
	}
	alignTellings(told, c)
	quote := firmQuote(c.Price)
	last := lastTelling(told, "")
	news, reason := trigger(c, kind)
	isSameQuote := last.GetSinceMs() == quote.GetSinceMs() && last.GetItemId() == c.fareID()
	if news == nil || isSameQuote || (news != quote && last.GetSinceMs() >= news.GetSinceMs()) {
		return Decision{}
	}

	var withdrawals uint32
	if quote.GetSinceMs() <= told.GetWithdrawnSinceMs() {
		withdrawals = told.GetWithdrawals()
	}
	isDrop := kind == schemas.AlertKind_ALERT_KIND_PRICE_DROP
	alert := newAlert(c.Watch, kind, c.Price.GetItem(), quote.GetSinceMs(), withdrawals, c.Now)
	alert.Offer, alert.PreviousPrice, alert.Comparison, alert.Reason = quote.GetOffer(), quote.GetPreviousPrice(), quote.GetComparison(), reason
	alert.MayBeError = quote.GetMayBeError()
	if isDrop {
		alert.PreviousPrice = news.GetPreviousPrice()
	}

	graceEnd := pastTime(quote.GetDecidedAtMs(), c.Now).Add(r.FareGrace)
	switch readyAt := pastTime(last.GetAlertedAtMs(), c.Now).Add(r.Debounce); {
	case reason == "":
		return Decision{Alert: alert, Withheld: ReasonSmallDrop}
	case reason == ReasonTargetMet && c.Watch.Currency == "" && quote.GetOffer().GetPrice().GetCurrency() != c.Price.GetOwnCurrency():
		return Decision{Alert: alert, Withheld: ReasonOtherCurrency}
	case isDrop && r.wasTold(c, told):
		return Decision{Alert: alert, Withheld: ReasonAlreadyTold}
	case last != nil && c.Now.Before(readyAt) && (!isDrop || !isFarUnder(quote, last)):
		return Decision{Alert: alert, Withheld: ReasonDebounce, RetryAt: readyAt}
	case c.StorePaused:
		return Decision{Alert: alert, Withheld: ReasonStorePaused, RetryAt: c.Now.Add(r.PausedRetry)}
	case isDrop && c.Now.Before(graceEnd) && r.isUndercut(c.Pick):
		return Decision{Alert: alert, Withheld: ReasonCheaperPending, RetryAt: graceEnd}
	}
	before := alert.GetPreviousPrice().GetMinor()
	if c.Pick != nil && c.Pick.NextMinor != 0 {
		before = min(before, c.Pick.NextMinor) // What the watch's cheapest fare cost before the drop.
	}
	told.Alerts = append(told.Alerts[max(len(told.Alerts)+1-maxTellings, 0):], &state.LoggedAlert{
		AlertId: alert.GetId(), Price: quote.GetOffer().GetPrice(), SinceMs: quote.GetSinceMs(),
		AlertedAtMs: c.Now.UnixMilli(), BeforeMinor: before, ItemId: c.fareID(), ClockShiftMs: c.Price.GetClockShiftMs(),
	})
	return Decision{Alert: alert}
}

// isFarUnder reports whether a price is a further third under the one last told. Such a deal seldom outlasts the debounce.
func isFarUnder(quote *state.Quote, last *state.LoggedAlert) bool {
	price, told := quote.GetOffer().GetPrice(), last.GetPrice()
	return price.GetCurrency() == told.GetCurrency() && isAtLeastUnder(price.GetMinor(), told.GetMinor(), 100.0/3)
}

// fareID is zero for a product.
func (c Case) fareID() uint64 {
	if c.Pick == nil {
		return 0
	}
	return c.Pick.Best.GetItemId()
}

// isUndercut reports whether a fare that would make a second alert is about to be confirmed. One search finds many at once.
func (r Rules) isUndercut(pick *fareboard.Pick) bool {
	return pick != nil && pick.PendingMinor != 0 && isAtLeastUnder(pick.PendingMinor, pick.Best.GetMinor(), r.RefirePercent)
}

// trigger gives the quote that concerns a watch, if any, and the rule that it meets.
// The rule is empty for a held drop that turned out too small.
func trigger(c Case, kind schemas.AlertKind) (news *state.Quote, reason string) {
	quote := firmQuote(c.Price)
	switch {
	case kind == schemas.AlertKind_ALERT_KIND_BACK_IN_STOCK:
		if c.Watch.BackInStock {
			news, reason = restockOf(quote), ReasonBackInStock
		}
	case !c.Watch.Wants(quote.GetOffer().GetPrice()):
	case kind == schemas.AlertKind_ALERT_KIND_BETTER_CLASS:
		if c.Watch.BetterClass && quote.GetUpgraded() {
			news, reason = quote, ReasonBetterClass
		}
	case c.Watch.Target != watchlist.NoTarget:
		return quote, ReasonTargetMet
	case dropOf(quote) != nil:
		news, reason = dropOf(quote), dropOf(quote).GetDrop()
	case wasHeldDrop(c.Price):
		news = quote
	}
	// A target can be met in advance; a drop or a restock is news only to those who were watching.
	if pastTime(c.CreatedAtMs, c.Now).UnixMilli() > news.GetDecidedAtMs() {
		return nil, ""
	}
	return news, reason
}

// lastTelling gives the newest telling in a currency, or in any if that is empty.
func lastTelling(told *state.AlertLog, currency string) *state.LoggedAlert {
	for _, telling := range slices.Backward(told.GetAlerts()) {
		if currency == "" || telling.GetPrice().GetCurrency() == currency {
			return telling
		}
	}
	return nil
}

// wasTold reports whether the standing price is the deal that the watch last heard of.
func (r Rules) wasTold(c Case, told *state.AlertLog) bool {
	price := firmQuote(c.Price).GetOffer().GetPrice()
	last := lastTelling(told, price.GetCurrency())
	return last != nil && !isAtLeastUnder(price.GetMinor(), last.GetPrice().GetMinor(), r.RefirePercent) && !r.hasRearmed(c, last)
}

// hasRearmed looks back at the peak since the last alert, so that a rise costs nothing per watch.
func (r Rules) hasRearmed(c Case, last *state.LoggedAlert) bool {
	peak := &schemas.Money{Minor: peakSince(c.Price, last.GetSinceMs()), Currency: last.GetPrice().GetCurrency()}
	if c.Pick != nil {
		peak.Minor = last.GetPeakMinor()
	}
	if c.Watch.Target != watchlist.NoTarget {
		return isAtLeastOver(peak.TenThousandths(), c.Watch.Target, r.RearmPercent)
	}
	told, before := last.GetPrice().GetMinor(), last.GetBeforeMinor()
	// The old price may never come back, or the watch had a target then, which the price met without a drop.
	if before <= told || c.Now.Sub(pastTime(last.GetAlertedAtMs(), c.Now)).Milliseconds() > meanWindowMs {
		return isAtLeastOver(peak.GetMinor(), told, r.RearmPercent)
	}
	return peak.GetMinor() >= before-(before-told)/10
}

// Withdraw makes an alert count as never told, and reports whether told knew of it.
func Withdraw(told *state.AlertLog, alertID uint64) bool {
	at := slices.IndexFunc(told.GetAlerts(), func(telling *state.LoggedAlert) bool { return telling.GetAlertId() == alertID })
	if at < 0 {
		return false
	}
	told.WithdrawnSinceMs = max(told.GetWithdrawnSinceMs(), told.Alerts[at].GetSinceMs())
	told.Withdrawals++
	told.Alerts = slices.Delete(told.Alerts, at, at+1)
	return true
}

func newAlert(watch watchlist.Entry, kind schemas.AlertKind, item *schemas.Item, observedAtMs int64, withdrawals uint32, now time.Time) *schemas.Alert {
	alert := &schemas.Alert{
		Id:      ident.Derive("alert", ident.Pack(watch.WatchID, item.GetId(), uint64(kind), uint64(observedAtMs), uint64(withdrawals))),
		WatchId: watch.WatchID, UserId: watch.UserID, Kind: kind, Item: item, ObservedAtMs: observedAtMs, DecidedAtMs: now.UnixMilli(),
	}
	if watch.Target != watchlist.NoTarget {
		alert.Target = &schemas.Target{TenThousandths: watch.Target, Currency: watch.Currency}
	}
	return alert
}

func canFire(standing *state.ItemPrice) bool {
	quote := firmQuote(standing)
	return quote != nil && whyUntellable(quote.GetOffer()) == "" && !standing.GetInDoubt() && standing.GetOutage() == nil
}

// wasHeldDrop is true if watches without a target were told to wait for the standing price.
func wasHeldDrop(standing *state.ItemPrice) bool {
	quote := firmQuote(standing)
	return quote != nil && quote.GetOffer().GetFare() == nil && standing.GetHeldAtMs() == quote.GetSinceMs() &&
		quote.GetOffer().GetPrice().GetMinor() < quote.GetPreviousPrice().GetMinor()
}
