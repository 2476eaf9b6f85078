package schedule

import (
	"slices"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
)

func TestItemsAreCheckedAfterTheClockSteps(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for _, step := range []time.Duration{-10 * time.Minute, -5 * time.Hour, -year, year} {
		t.Run(step.String(), func(t *testing.T) {
			f, ctx := newFixture(t, 1, 2, 3), t.Context()
			tasks := f.claim(0, 1, 2, 3)
			f.complete(tasks[0], 0, polling.First)
			f.must(f.Release(ctx, tasks[1:2])) // The third stays leased.
			f.watch(1, 4)
			f.must(f.Park(ctx, f.start, shop, f.start.Add(time.Minute)))
			f.must(f.MarkIdle(ctx, f.start, shop))

			now := f.start.Add(step)
			f.must(f.WakeAfterClockStep(ctx, now))
			f.wantHinted(step, true)
			f.must(f.MarkIdle(ctx, now, shop))
			f.wantHinted(step, true)
			var ids []uint64
			for _, task := range slices.Concat(f.jobs(step, 5)...) {
				ids = append(ids, task.ItemID)
				if task.CheckedAt.After(now) {
					t.Errorf("item %d was last checked in the future", task.ItemID)
				}
			}
			if len(ids) != 4 {
				t.Errorf("claimed %v, want all four items", ids)
			}
		})
	}
}

func TestASmallDifferenceOfClocksChangesNothing(t *testing.T) {
	f := newFixture(t, 1, 2)
	f.complete(f.claim(0, 1, 2)[0], 0, polling.First)
	f.must(f.MarkIdle(t.Context(), f.start, shop))
	f.must(f.MarkIdle(t.Context(), f.start.Add(-ClockTolerance/2), shop))
	f.claim(0)
}
