package guard

import (
	"context"
	"strings"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
	rules "github.com/pricetide/pricetide/stages/internal/rules/guard"
)

// forgetDepartedFares drops the fares whose timers have fired in a batch.
func forgetDepartedFares(batch *changeBatch) {
	for _, timer := range batch.Timers {
		if key, isFare := strings.CutPrefix(timer, fareTimerPrefix); isFare {
			forgetItem(batch.Tx, fare.Store, key)
		}
	}
}

// forgetIdleItems drops the products that the other stages have forgotten, and departed fares whose timer was lost.
func (g *guard) forgetIdleItems(ctx context.Context, page *pipeline.Page[*state.GuardItem]) error {
	var idle []uint64
	for key, item := range page.Values {
		switch {
		case rules.IsExpiredFare(item, page.Now):
			forgetItem(page.Tx, fare.Store, key)
		case item.GetItem().GetFlight() == nil && latest.IsIdle(item.GetChangedAtMs(), page.Now):
			idle = append(idle, ident.Unpack(key, 0))
		}
	}
	unchecked, err := g.latest.Unchecked(ctx, idle)
	if err != nil {
		return err
	}
	abandoned, err := g.latest.Abandoned(ctx, unchecked)
	if err != nil {
		return err
	}
	return forgetProducts(ctx, page, abandoned)
}

// forgetProducts drops some of a page's products, and takes them off their stores' counts.
func forgetProducts(ctx context.Context, page *pipeline.Page[*state.GuardItem], itemIDs []uint64) error {
	stores := make([]string, len(itemIDs))
	for i, id := range itemIDs {
		stores[i] = page.Values[ident.Pack(id)].GetItem().GetStore()
	}
	healths, err := Stores.Load(ctx, page.Tx, stores)
	if err != nil {
		return err
	}
	for i, store := range stores {
		key := ident.Pack(itemIDs[i])
		forgetItem(page.Tx, store, key)
		if health := healths[store]; health != nil && rules.CountsForStore(page.Values[key].GetItem()) {
			health.Items--
			Stores.Put(page.Tx, store, health)
		}
	}
	return nil
}

func forgetItem(tx *pipeline.Tx, store, key string) {
	Items.Delete(tx, key)
	Unsettled.Delete(tx, key)
	Quarantined(store).Delete(tx, key)
}

// forgetIdleStores drops the idle stores that have no items left, here or in the schedule.
func (g *guard) forgetIdleStores(ctx context.Context, page *pipeline.Page[*state.StoreHealth]) error {
	var idle []string
	for store, health := range page.Values {
		if latest.IsIdle(health.GetCheckedAtMs(), page.Now) && rules.CanForgetStore(store, health) {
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
	// The names are removed before the page is committed. After a crash in between, the next sweep finds the store
	// again by its health, whereas a name that was left behind would stay for ever.
	return g.latest.RemoveStoreNames(ctx, forgotten)
}
