package match

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/view/watchlist"
	"github.com/pricetide/pricetide/schemas"
)

// Kinds lists every kind of alert that a watch can get. A watch has an alert log for each.
var Kinds = [...]schemas.AlertKind{
	schemas.AlertKind_ALERT_KIND_PRICE_DROP,
	schemas.AlertKind_ALERT_KIND_BACK_IN_STOCK,
	schemas.AlertKind_ALERT_KIND_BETTER_CLASS,
	schemas.AlertKind_ALERT_KIND_WATCH_FAILING,
}

var (
	dropKinds    = []schemas.AlertKind{schemas.AlertKind_ALERT_KIND_PRICE_DROP}
	restockKinds = append(slices.Clone(dropKinds), schemas.AlertKind_ALERT_KIND_BACK_IN_STOCK)
	upgradeKinds = append(slices.Clone(dropKinds), schemas.AlertKind_ALERT_KIND_BETTER_CLASS)
	failureKinds = []schemas.AlertKind{schemas.AlertKind_ALERT_KIND_WATCH_FAILING}
)

// KindsOf gives the kinds of alert that a watch could get now. The caller must not change the result.
func KindsOf(watch watchlist.Entry, item *state.ItemPrice) []schemas.AlertKind {
	switch {
	case item.GetOutage() != nil:
		return failureKinds
	case watch.BackInStock:
		return restockKinds
	case watch.BetterClass:
		return upgradeKinds
	default:
		return dropKinds
	}
}

// alertIdentity distinguishes an alert from the others of its watch. The alert's id is derived from it,
// so deciding on the same reading twice gives the same id.
type alertIdentity struct {
	kind         schemas.AlertKind
	item         *schemas.Item
	observedAtMs int64
	// withdrawals gives a new id to an alert that is made again after it was withdrawn.
	withdrawals uint32
}

func newAlert(watch watchlist.Entry, id alertIdentity, now time.Time) *schemas.Alert {
	key := ident.Pack(watch.WatchID, id.item.GetId(), uint64(id.kind), uint64(id.observedAtMs), uint64(id.withdrawals))
	alert := &schemas.Alert{
		Id:           ident.Derive("alert", key),
		WatchId:      watch.WatchID,
		UserId:       watch.UserID,
		Kind:         id.kind,
		Item:         id.item,
		ObservedAtMs: id.observedAtMs,
		DecidedAtMs:  now.UnixMilli(),
	}
	if watch.Target != watchlist.NoTarget {
		alert.Target = &schemas.Target{TenThousandths: watch.Target, Currency: watch.Currency}
	}
	return alert
}
