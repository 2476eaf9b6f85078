package guard

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
	rules "github.com/pricetide/pricetide/stages/internal/rules/guard"
)

// forgetIdleItems drops the products that the other stages have forgotten, and fares whose timer was lost.
func (g *guard) forgetIdleItems(ctx context.Context, page *pipeline.Page[*state.GuardItem]) error {
	var idle []uint64
	for key, item := range page.Values {
		flight := item.GetItem().GetFlight()
		switch {
		case flight == nil && latest.IsIdle(item.GetChangedAtMs(), page.Now):
			idle = append(idle, ident.Unpack(key, 0))
		case flight != nil && page.Now.After(fare.ForgetAt(flight, time.UnixMilli(item.GetChangedAtMs()))):
			forgetItem(page.Tx, fare.Store, key)
		}
	}
	unseen, err := g.latest.Unchecked(ctx, idle)
	if err != nil {
		return err
	}
	abandoned, err := g.latest.Abandoned(ctx, unseen)
	if err != nil {
		return err
	}
	stores := make([]string, len(abandoned))
	for i, id := range abandoned {
		stores[i] = page.Values[ident.Pack(id)].GetItem().GetStore()
	}
	healths, err := Stores.Load(ctx, page.Tx, stores)
	if err != nil {
		return err
	}
	for i, id := range abandoned {
		key, health := ident.Pack(id), healths[stores[i]]
		forgetItem(page.Tx, stores[i], key)
		if health != nil && rules.CountsForStore(page.Values[key].GetItem()) {
			health.Items--
			Stores.Put(page.Tx, stores[i], health)
		}
	}
	return nil
}

// forgetIdleStores drops the stores that have no items left. An operator's pause lasts until it is resumed.
func (g *guard) forgetIdleStores(ctx context.Context, page *pipeline.Page[*state.StoreHealth]) error {
	var idle []string
	for store, health := range page.Values {
		isEmpty := health.GetItems() <= 0 && store != fare.Store
		if isEmpty && latest.IsIdle(health.GetCheckedAtMs(), page.Now) && !rules.IsPausedByOperator(health) {
			idle = append(idle, store)
		}
	}
	polled, err := g.schedule.Sizes(ctx, idle)
	if err != nil {
		return err
	}
	var forgotten []string
	for i, store := range idle {
		if polled[i] == 0 {
			forgotten = append(forgotten, store)
			Stores.Delete(page.Tx, store)
			Evidence.Delete(page.Tx, store)
			page.Tx.StopTimer(store)
		}
	}
	// This goes before the save: after a crash the next sweep finds the health again, but would not find a name.
	return g.latest.RemoveStoreNames(ctx, forgotten)
}
