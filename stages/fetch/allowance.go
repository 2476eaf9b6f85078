package fetch

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
)

// planner keeps the schedule's share-out of the allowance current, while there are checks to schedule.
type planner struct {
	rules     polling.Rules
	plannedAt time.Time
	// checked holds the shops that have had a check since then. Only their loads can have changed.
	checked map[string]bool
}

// replan comes before a batch is completed.
func (w *worker) replan(ctx context.Context, batch []finished) error {
	p := &w.planner
	for _, check := range batch {
		if check.task.Flight == nil {
			p.checked[check.task.Store] = true
		}
	}
	if len(p.checked) == 0 || time.Since(p.plannedAt) < p.rules.PlanEvery() {
		return nil
	}
	stores := slices.Collect(maps.Keys(p.checked))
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
		loads[store] = polling.Load{CrawlDelay: states[i].CrawlDelay, InSeason: p.rules.IsInSeason(saleAt, time.Now())}
	}
	if err := w.schedule.Replan(ctx, loads); err != nil {
		return err
	}
	p.plannedAt = time.Now()
	clear(p.checked)
	return nil
}
