package guard

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/view/quarantine"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// announce tells every admin, and the log, of the pauses that began, last or ended in a batch.
func (g *guard) announce(ctx context.Context, w *work) error {
	var events []*schemas.StoreEvent
	for _, store := range w.stores {
		events = append(events, store.Out.Events...)
	}
	if len(events) == 0 {
		return nil
	}
	admins, err := g.catalog.Admins(ctx)
	if err != nil {
		return err
	}
	for _, event := range events {
		var tally quarantine.Tally
		if event.GetAction() != schemas.StoreAction_STORE_ACTION_RESUME && len(admins) > 0 {
			if tally, err = quarantine.Count(ctx, g.p, g.latest, event.GetStore(), w.items.byID); err != nil {
				return err
			}
		}
		for _, admin := range admins {
			pipeline.Alerts.Emit(w.tx, noticeOf(event, tally, admin))
		}
		w.tx.AfterSave(func() { g.log(ctx, event) })
	}
	return nil
}

func (g *guard) log(ctx context.Context, event *schemas.StoreEvent) {
	level, message := slog.LevelWarn, "a store's alerts are paused"
	if event.GetAction() == schemas.StoreAction_STORE_ACTION_RESUME {
		level, message = slog.LevelInfo, "a store's alerts have resumed"
	}
	g.p.Logger().Log(ctx, level, message, "store", event.GetStore(), "reason", event.GetReason(), "detail", event.GetDetail())
}

func noticeOf(event *schemas.StoreEvent, tally quarantine.Tally, admin uint64) *schemas.Alert {
	kind := schemas.AlertKind_ALERT_KIND_STORE_PAUSED
	if event.GetAction() == schemas.StoreAction_STORE_ACTION_RESUME {
		kind = schemas.AlertKind_ALERT_KIND_STORE_RESUMED
	}
	return &schemas.Alert{
		Id:     ident.Derive("notice", event.GetStore(), enum.Name(event.GetAction()), ident.Pack(admin, uint64(event.GetAtMs()))),
		UserId: admin, Kind: kind, Item: &schemas.Item{Store: event.GetStore()},
		Reason: event.GetReason(), Detail: evidenceOf(event, tally), ObservedAtMs: event.GetAtMs(), DecidedAtMs: event.GetAtMs(),
	}
}

// evidenceOf gives the event's own words, what is quarantined so far, and a line for each suspect.
func evidenceOf(event *schemas.StoreEvent, tally quarantine.Tally) string {
	lines := []string{cmp.Or(event.GetDetail(), "An operator paused it.")}
	if event.GetAction() == schemas.StoreAction_STORE_ACTION_REMIND {
		lines[0] = "It is still paused. " + lines[0]
	}
	if tally.Prices > 0 {
		lines = append(lines, tally.InWords())
	}
	for _, suspect := range event.GetSuspects() {
		item := suspect.GetItem()
		lines = append(lines, fmt.Sprintf("%s had %s and now reads %s.",
			cmp.Or(item.GetUrl(), item.GetSku()), priceOrNone(suspect.GetAcceptedPrice()), priceOrNone(suspect.GetReadPrice())))
	}
	return strings.Join(lines, "\n")
}

func priceOrNone(price *schemas.Money) string {
	if price == nil {
		return "no price"
	}
	return price.Decimal() + " " + price.GetCurrency()
}
