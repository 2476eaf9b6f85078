package guard

import (
	"context"

	rules "github.com/pricetide/pricetide/internal/rules/guard"
	"github.com/pricetide/pricetide/internal/schedule"
	"github.com/pricetide/pricetide/schemas"
)

// requestChecks hands the scheduler the confirmations and probes that the stores ask for.
func (g *guard) requestChecks(ctx context.Context, stores []*rules.Store) error {
	var rechecks []schedule.Recheck
	for _, store := range stores {
		for _, recheck := range store.Out.Rechecks {
			item := &schemas.Item{Id: recheck.ItemID, Store: store.Name, Url: recheck.URL, Flight: recheck.Flight}
			rechecks = append(rechecks, schedule.RecheckOf(item, recheck.At))
		}
		if store.Out.Hurry {
			if err := g.schedule.Hurry(ctx, store.Now, store.Name, g.hot); err != nil {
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
