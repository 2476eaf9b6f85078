package fetch

import (
	"context"
	"maps"
	"slices"
	"time"
)

// planner keeps the schedule's share-out of the allowance current, while there are checks to schedule.
type planner struct {
	every     time.Duration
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
	if len(p.checked) == 0 || time.Since(p.plannedAt) < p.every {
		return nil
	}
	stores := slices.Collect(maps.Keys(p.checked))
	states, err := w.client.States(ctx, stores...)
	if err != nil {
		return err
	}
	crawlDelays := make(map[string]time.Duration, len(stores))
	for i, store := range stores {
		crawlDelays[store] = states[i].CrawlDelay
	}
	if err := w.schedule.Replan(ctx, crawlDelays); err != nil {
		return err
	}
	p.plannedAt = time.Now()
	clear(p.checked)
	return nil
}
