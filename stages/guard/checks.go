package guard

import (
	"context"

	"github.com/pricetide/pricetide/internal/link"
	rules "github.com/pricetide/pricetide/internal/rules/guard"
	"github.com/pricetide/pricetide/internal/schedule"
)

// requestChecks hands the scheduler the confirmations and probes that the stores ask for.
func (g *guard) requestChecks(ctx context.Context, stores []*rules.Store) error {
	var rechecks []schedule.Recheck
	for _, store := range stores {
		for _, recheck := range store.Out.Rechecks {
			rechecks = append(rechecks, schedule.Recheck{Store: queueOf(store.Name, recheck.URL), ItemID: recheck.ItemID, At: recheck.At})
		}
		if store.Out.Hurry {
			if err := g.schedule.Hurry(ctx, store.Now, store.Name); err != nil {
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

// queueOf gives the store that polls an item. One that was first pushed may be guarded under another name.
func queueOf(store, url string) string {
	if page, err := link.Parse(url); err == nil {
		return page.Store
	}
	return store
}
