package notify

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
)

// reviewer is what both stages need to check alerts against how things stand.
type reviewer struct {
	p        *pipeline.Pipeline
	latest   latest.View
	catalog  *catalog.Catalog
	schedule *schedule.Schedule
	rules    rules.Rules
	zones    zones
}

func (r *reviewer) loadFacts(ctx context.Context, pending []*schemas.Alert) (func(*schemas.Alert) rules.Facts, error) {
	var (
		refs   []catalog.Ref
		items  []latest.Ref
		stores []string
	)
	for _, alert := range pending {
		refs = append(refs, refOf(alert))
		items = append(items, latest.RefOf(alert.GetItem()))
		stores = append(stores, alert.GetItem().GetStore())
	}
	watches, err := r.catalog.WatchesByRef(ctx, refs)
	if err != nil {
		return nil, err
	}
	standings, err := r.latest.Prices(ctx, items)
	if err != nil {
		return nil, err
	}
	checks, err := r.latest.LastChecks(ctx, items)
	if err != nil {
		return nil, err
	}
	paused, err := r.latest.PausedStores(ctx, stores)
	if err != nil {
		return nil, err
	}
	return func(alert *schemas.Alert) rules.Facts {
		item := latest.RefOf(alert.GetItem())
		return rules.Facts{Watch: watches[refOf(alert)], Standing: standings[item], Seen: checks[item], StorePaused: paused[alert.GetItem().GetStore()]}
	}, nil
}

// recheck asks for one check of each of the alerts' items.
func (r *reviewer) recheck(ctx context.Context, alerts []*schemas.Alert, now time.Time) error {
	var rechecks []schedule.Recheck
	asked := map[uint64]bool{}
	for _, alert := range alerts {
		if item := alert.GetItem(); !asked[item.GetId()] {
			asked[item.GetId()] = true
			rechecks = append(rechecks, schedule.RecheckOf(item, now))
		}
	}
	return r.schedule.Recheck(ctx, rechecks)
}

func (r *reviewer) habitsOf(user *schemas.User) rules.Preferences {
	return rules.Preferences{Zone: r.zones.of(user), Quiet: user.GetQuietHours(), Hourly: user.GetHourly()}
}

// rematch has the match stage forget an alert, so that a deal that still holds is told later.
func rematch(tx *pipeline.Tx, alert *schemas.Alert) {
	pipeline.Prices.Emit(tx, &schemas.PriceEvent{Event: &schemas.PriceEvent_Rematch{Rematch: &schemas.Rematch{
		SubjectId: refOf(alert).SubjectID, WatchId: alert.GetWatchId(), WithdrawnAlertId: alert.GetId(),
	}}})
}

func refOf(alert *schemas.Alert) catalog.Ref {
	return catalog.Ref{SubjectID: alert.GetItem().SubjectID(), WatchID: alert.GetWatchId()}
}

func toldKeyOf(alert *schemas.Alert) string {
	return latest.AlertLogKey(alert.GetWatchId(), alert.GetKind())
}
