package fetch

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
)

// clockCheckGap is how often the worker looks for signs that the clock has stepped back.
const clockCheckGap = 3 * time.Second

// watchClock keeps stores from staying idle until a time that was set by a clock that ran ahead.
func (w *worker) watchClock(ctx context.Context) {
	wake := func(ctx context.Context) error { return w.schedule.WakeAfterClockStep(ctx, time.Now()) }
	for w.persist(ctx, wake) {
		if retry.Sleep(ctx, clockCheckGap) != nil {
			return
		}
	}
}

// upgradeSchedule adds the watchers' ids to items that an earlier release scheduled without them.
func (w *worker) upgradeSchedule(ctx context.Context) {
	w.persist(ctx, func(ctx context.Context) error { return w.schedule.Upgrade(ctx, w.catalog.SomeWatchers) })
}
