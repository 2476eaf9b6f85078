package guard

import (
	"context"

	"github.com/pricetide/pricetide/internal/base/watchlist"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/guard"
)

// requestChecks hands the scheduler the confirmations and probes that the stores ask for.
func (g *guard) requestChecks(ctx context.Context, stores []*rules.Judge) error {
	var rechecks []schedule.Recheck
	for _, store := range stores {
		for _, recheck := range store.Out.Rechecks {
			item := &schemas.Item{Id: recheck.ItemID, Store: store.Name, Url: recheck.URL, Flight: recheck.Flight}
			rechecks = append(rechecks, schedule.RecheckOf(item, recheck.At))
		}
		if store.Out.Sweep {
			if err := g.schedule.Sweep(ctx, store.Now, store.Name); err != nil {
				return err
			}
		}
		if store.Out.Probe == 0 {
			continue
		}
		ids, err := g.schedule.Sample(ctx, store.Name, store.Out.Probe)
		if err != nil {
			return err
		}
		for _, id := range ids {
			rechecks = append(rechecks, schedule.Recheck{Store: store.Name, ItemID: id, At: store.Now})
		}
	}
	return g.schedule.Recheck(ctx, rechecks)
}

// dismissUnwatched drops the suspects that nobody watches any more. No check of them would ever end a pause.
func (g *guard) dismissUnwatched(ctx context.Context, stores []*rules.Judge) error {
	var (
		spans  []catalog.Span
		owners []*rules.Judge
	)
	for _, store := range stores {
		for _, id := range store.PolledSuspects() {
			spans, owners = append(spans, catalog.Span{SubjectID: id, To: watchlist.NoTarget}), append(owners, store)
		}
	}
	if len(spans) == 0 {
		return nil
	}
	watchers, err := g.catalog.CountTargets(ctx, spans)
	if err != nil {
		return err
	}
	for i, span := range spans {
		if watchers[i] == 0 {
			owners[i].Dismiss(span.SubjectID)
		}
	}
	return nil
}
