package match

import (
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// outageGap keeps a page that comes and goes from alerting its watchers more than once a day.
const outageGap = 24 * time.Hour

// ApplyOutage notes that an item's checks keep failing, or that they work again.
// While they fail, the item's last price fires no watch.
func ApplyOutage(item *state.ItemPrice, outage *schemas.Outage) Effect {
	if outage.GetStatus().Succeeded() {
		item.Outage = nil
	} else {
		item.Outage = outage
	}
	return Effect{Match: true, CatchUp: true}
}

// forgetReplacedProduct drops the price history of an item that was gone and comes back as another product,
// so that no drop is measured from the old product's price. This happens when a user watches the link afresh.
func forgetReplacedProduct(item *state.ItemPrice, price *schemas.Price) {
	wasGone := item.GetOutage().GetStatus() == schemas.Status_STATUS_GONE
	if wasGone && !isSameProduct(item.GetItem(), price.GetItem()) {
		item.History, item.Peaks, item.OtherCurrency = nil, nil, nil
	}
}

func isSameProduct(old, newer *schemas.Item) bool {
	hasSameGTIN := newer.GetGtin() != "" && newer.GetGtin() == old.GetGtin()
	hasSameSKU := newer.GetSku() != "" && newer.GetSku() == old.GetSku()
	if hasSameGTIN || hasSameSKU {
		return true
	}
	if newer.GetSku() != "" && old.GetSku() != "" {
		return newer.GetTitle() == old.GetTitle() // The SKUs differ, so only the very same title will do.
	}
	return newer.GetTitle() == "" || strings.Contains(newer.GetTitle(), old.GetTitle())
}

// decideOutage alerts a watch once for each outage.
func decideOutage(c Case, log *state.AlertLog) Decision {
	outage := c.Price.GetOutage()
	last := lastAlert(log)
	sinceLast := c.Now.Sub(pastTime(last.GetAlertedAtMs(), c.Now))
	if outage == nil || last.GetSinceMs() == outage.GetSinceMs() || sinceLast < outageGap {
		return Decision{}
	}
	id := alertIdentity{
		kind:         schemas.AlertKind_ALERT_KIND_WATCH_FAILING,
		item:         withLabels(c.Price.GetItem(), outage.GetItem()),
		observedAtMs: outage.GetSinceMs(),
		withdrawals:  log.GetWithdrawals(),
	}
	alert := newAlert(c.Watch, id, c.Now)
	alert.Reason = enum.Name(outage.GetStatus())
	alert.Detail = outage.GetCause()
	log.Alerts = []*state.LoggedAlert{{
		AlertId:     alert.GetId(),
		SinceMs:     outage.GetSinceMs(),
		AlertedAtMs: c.Now.UnixMilli(),
	}}
	return Decision{Alert: alert}
}
