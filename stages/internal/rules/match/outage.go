package match

import (
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// outageGap keeps a page that comes and goes from telling its watchers more than once a day.
const outageGap = 24 * time.Hour

// ApplyOutage notes that an item's checks fail, during which its last price fires nothing, or that they work again.
func ApplyOutage(standing *state.ItemPrice, outage *schemas.Outage) Effect {
	if standing.Outage = outage; outage.GetStatus().Succeeded() {
		standing.Outage = nil
	}
	return Effect{Match: true, CatchUp: true}
}

// forgetReplaced drops the past of an item that was gone and comes back under another name, as when a user
// watches its link afresh for the product that has taken it over. No drop is measured from the old one's price.
func forgetReplaced(standing *state.ItemPrice, price *schemas.Price) {
	old, item := standing.GetItem(), price.GetItem()
	if standing.GetOutage().GetStatus() != schemas.Status_STATUS_GONE {
		return
	}
	hasSameID := (item.GetGtin() != "" && item.GetGtin() == old.GetGtin()) || (item.GetSku() != "" && item.GetSku() == old.GetSku())
	hasSameName := strings.Contains(item.GetTitle(), old.GetTitle()) || item.GetTitle() == ""
	hasOtherSKU := item.GetSku() != "" && old.GetSku() != "" && item.GetTitle() != old.GetTitle()
	if !hasSameID && (!hasSameName || hasOtherSKU) {
		standing.History, standing.Peaks, standing.OtherCurrency = nil, nil, nil
	}
}

// decideOutage tells a watch of each outage once.
func decideOutage(c Case, told *state.AlertLog) Decision {
	outage, last := c.Price.GetOutage(), lastTelling(told, "")
	sinceLast := c.Now.Sub(pastTime(last.GetAlertedAtMs(), c.Now))
	if outage == nil || last.GetSinceMs() == outage.GetSinceMs() || sinceLast < outageGap {
		return Decision{}
	}
	item := withLabels(c.Price.GetItem(), outage.GetItem())
	alert := newAlert(c.Watch, schemas.AlertKind_ALERT_KIND_WATCH_FAILING, item, outage.GetSinceMs(), told.GetWithdrawals(), c.Now)
	alert.Reason, alert.Detail = enum.Name(outage.GetStatus()), outage.GetCause()
	told.Alerts = []*state.LoggedAlert{{AlertId: alert.GetId(), SinceMs: outage.GetSinceMs(), AlertedAtMs: c.Now.UnixMilli()}}
	return Decision{Alert: alert}
}
