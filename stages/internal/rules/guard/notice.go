package guard

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

// Notice gives the alert by which an admin learns that a store's pause began, still lasts or ended.
// The sentence atStake says what is quarantined, and is empty if nothing is.
func Notice(event *schemas.StoreEvent, adminID uint64, atStake string) *schemas.Alert {
	kind := schemas.AlertKind_ALERT_KIND_STORE_PAUSED
	if event.GetAction() == schemas.StoreAction_STORE_ACTION_RESUME {
		kind = schemas.AlertKind_ALERT_KIND_STORE_RESUMED
	}
	adminAndTime := ident.Pack(adminID, uint64(event.GetAtMs()))
	return &schemas.Alert{
		Id:           ident.Derive("notice", event.GetStore(), enum.Name(event.GetAction()), adminAndTime),
		UserId:       adminID,
		Kind:         kind,
		Item:         &schemas.Item{Store: event.GetStore()},
		Reason:       event.GetReason(),
		Detail:       noticeText(event, atStake),
		ObservedAtMs: event.GetAtMs(),
		DecidedAtMs:  event.GetAtMs(),
	}
}

// noticeText gives the event's own words, what is quarantined, and a line for each suspect.
func noticeText(event *schemas.StoreEvent, atStake string) string {
	summary := cmp.Or(event.GetDetail(), "An operator paused it.")
	if event.GetAction() == schemas.StoreAction_STORE_ACTION_REMIND {
		summary = "It is still paused. " + summary
	}
	lines := []string{summary}
	if atStake != "" {
		lines = append(lines, atStake)
	}
	for _, suspect := range event.GetSuspects() {
		name := cmp.Or(suspect.GetItem().GetUrl(), suspect.GetItem().GetSku())
		before, now := priceText(suspect.GetAcceptedPrice()), priceText(suspect.GetReadPrice())
		lines = append(lines, fmt.Sprintf("%s had %s and now reads %s.", name, before, now))
	}
	return strings.Join(lines, "\n")
}

func priceText(price *schemas.Money) string {
	if price == nil {
		return "no price"
	}
	return price.Decimal() + " " + price.GetCurrency()
}
