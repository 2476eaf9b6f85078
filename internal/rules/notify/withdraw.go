package notify

import (
	"time"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/internal/rules/match"
	"github.com/pricetide/pricetide/internal/state"
	"github.com/pricetide/pricetide/schemas"
)

// Facts are how things stand just before an alert is sent.
type Facts struct {
	// Watch is nil if it was deleted.
	Watch       *schemas.Watch
	Standing    *state.Standing
	StorePaused bool
}

// WhyWithdraw gives the reason not to send an alert after all, or nothing.
func WhyWithdraw(alert *schemas.Alert, facts Facts, now time.Time) string {
	isDrop := alert.GetKind() == schemas.AlertKind_ALERT_KIND_PRICE_DROP
	isFailure := alert.GetKind() == schemas.AlertKind_ALERT_KIND_WATCH_FAILING
	switch {
	case facts.Watch == nil || !catalog.Active(facts.Watch, now):
		return ReasonWatchStopped
	case isFailure && facts.Standing.GetOutage() == nil:
		return ReasonRecovered
	case isFailure:
		return ""
	case isDrop && !match.IsWanted(catalog.EntryOf(facts.Watch), alert.GetOffer().GetPrice()), !isDrop && !facts.Watch.GetBackInStock():
		return ReasonWatchEdited
	case !match.StillHolds(facts.Standing, alert):
		return ReasonPriceGone
	case facts.StorePaused:
		return ReasonStorePaused
	default:
		return ""
	}
}
