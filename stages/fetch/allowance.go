package fetch

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
)

// planner records when the daily allowance was last divided among the stores, and what has been checked since.
type planner struct {
	rules     polling.Rules
	plannedAt time.Time
	// checkedStores holds the stores that have had a check since plannedAt. Only their loads can have changed.
	checkedStores map[string]bool
}

// replan divides the daily allowance among the stores again, if that is due. It runs before a batch is
// completed, so that the batch's next checks follow the new plan.
func (w *worker) replan(ctx context.Context, batch []finishedCheck) error {
	p := &w.planner
	for _, check := range batch {
		if check.task.Flight == nil {
			p.checkedStores[check.task.Store] = true
		}
	}
	if len(p.checkedStores) == 0 || time.Since(p.plannedAt) < p.rules.PlanEvery() {
		return nil
	}
	stores := slices.Collect(maps.Keys(p.checkedStores))
	states, err := w.client.States(ctx, stores...)
	if err != nil {
		return err
	}
	healths, err := w.latest.StoreHealths(ctx, stores)
	if err != nil {
		return err
	}
	loads := make(map[string]polling.Load, len(stores))
	for i, store := range stores {
		saleAt := time.UnixMilli(healths[store].GetSaleAtMs())
		loads[store] = polling.Load{
			CrawlDelay: states[i].CrawlDelay,
			InSeason:   p.rules.IsInSeason(saleAt, time.Now()),
		}
	}
	if err := w.schedule.Replan(ctx, loads); err != nil {
		return err
	}
	p.plannedAt = time.Now()
	clear(p.checkedStores)
	return nil
}
