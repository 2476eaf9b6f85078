package fetch

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
)

// clockCheckGap is how soon a step back of the clock is noticed.
const clockCheckGap = 3 * time.Second

// watchClock keeps stores from resting until a time that a wrong clock set.
func (w *worker) watchClock(ctx context.Context) {
	wake := func(ctx context.Context) error { return w.schedule.WakeEarly(ctx, time.Now()) }
	for w.persist(ctx, wake) {
		if retry.Sleep(ctx, clockCheckGap) != nil {
			return
		}
	}
}

// upgradeSchedule gives the items that an earlier release scheduled their users' turns.
func (w *worker) upgradeSchedule(ctx context.Context) {
	w.persist(ctx, func(ctx context.Context) error { return w.schedule.Upgrade(ctx, w.catalog.SomeWatchers) })
}
