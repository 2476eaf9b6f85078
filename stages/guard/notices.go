package guard

import (
	"context"

	"github.com/pricetide/pricetide/internal/view/quarantine"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/guard"
)

// notifyAdmins sends every admin a notice of each pause that began, still lasts or ended in a batch, and logs it.
func (g *guard) notifyAdmins(ctx context.Context, b *batchState) error {
	var events []*schemas.StoreEvent
	for _, judge := range b.judges {
		events = append(events, judge.Out.Events...)
	}
	if len(events) == 0 {
		return nil
	}
	adminIDs, err := g.catalog.Admins(ctx)
	if err != nil {
		return err
	}
	for _, event := range events {
		if err := g.emitNotices(ctx, b, event, adminIDs); err != nil {
			return err
		}
		b.tx.AfterSave(func() { g.logEvent(ctx, event) })
	}
	return nil
}

func (g *guard) emitNotices(ctx context.Context, b *batchState, event *schemas.StoreEvent, adminIDs []uint64) error {
	if len(adminIDs) == 0 {
		return nil
	}
	var atStake string
	if event.GetAction() != schemas.StoreAction_STORE_ACTION_RESUME {
		tally, err := quarantine.Count(ctx, g.pipeline, g.latest, event.GetStore(), b.items.byID)
		if err != nil {
			return err
		}
		if tally.Prices > 0 {
			atStake = tally.InWords()
		}
	}
	for _, adminID := range adminIDs {
		pipeline.Alerts.Emit(b.tx, rules.Notice(event, adminID, atStake))
	}
	return nil
}

func (g *guard) logEvent(ctx context.Context, event *schemas.StoreEvent) {
	log := g.pipeline.Logger().With("store", event.GetStore(), "reason", event.GetReason(), "detail", event.GetDetail())
	if event.GetAction() == schemas.StoreAction_STORE_ACTION_RESUME {
		log.InfoContext(ctx, "a store's alerts have resumed")
	} else {
		log.WarnContext(ctx, "a store's alerts are paused")
	}
}
