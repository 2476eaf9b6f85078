package notify

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/base/watchlist"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/match"
)

// Facts are how things stand just before an alert is sent.
type Facts struct {
	// Watch is nil if it was deleted.
	Watch    *schemas.Watch
	Standing *state.ItemPrice
	// Seen is the item's last check, which may be ahead of Standing.
	Seen        *state.LastCheck
	StorePaused bool
	// Unreachable is set if the user has no working channel that the watch asks for, or if the watch rests after a failure.
	Unreachable bool
	// Told is what the watch has been told, of the alert's kind. Only the review of a job needs it.
	Told *state.AlertLog
}

// whyWithdraw gives the reason not to send an alert after all, or nothing.
func whyWithdraw(alert *schemas.Alert, facts Facts, now time.Time) string {
	isFailure := alert.GetKind() == schemas.AlertKind_ALERT_KIND_WATCH_FAILING
	switch {
	case facts.Watch == nil || !watchlist.IsActive(facts.Watch, now):
		return ReasonWatchStopped
	case isFailure && facts.Standing.GetOutage() == nil:
		return ReasonRecovered
	case isFailure:
		return ""
	case !asksFor(watchlist.EntryOf(facts.Watch), alert):
		return ReasonWatchEdited
	case !match.StillHolds(facts.Standing, alert):
		return ReasonPriceGone
	case facts.StorePaused:
		return ReasonStorePaused
	default:
		return ""
	}
}

func asksFor(watch watchlist.Entry, alert *schemas.Alert) bool {
	if alert.GetKind() == schemas.AlertKind_ALERT_KIND_BACK_IN_STOCK {
		return watch.BackInStock
	}
	return watch.Wants(alert.GetOffer().GetPrice()) && watch.Dates.Covers(alert.GetItem().GetFlight().GetDays()) &&
		(watch.BetterClass || alert.GetKind() != schemas.AlertKind_ALERT_KIND_BETTER_CLASS)
}
