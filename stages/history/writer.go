package history

import (
	"context"

	"github.com/pricetide/pricetide/stages/internal/rules/rollup"
)

// These bound a writer's memory. Days are small, and each flush that they force
// costs a part for every month that has a reading, so many more may wait.
const (
	maxPendingReadings = 250_000
	maxPendingDays     = 1_000_000
)

// writer gathers the rows of many items into few inserts.
type writer struct {
	db       database
	readings []readingRow
	days     []dayRow
	items    []*item
	// newFares are those that have no stored item yet.
	newFares []*update
}

// add takes an item's new head and the rows and days that lead to it.
func (w *writer) add(ctx context.Context, u *update, head rollup.Head, altered rollup.History) error {
	next := &item{
		id:     u.id,
		labels: u.stored.merge(u.labels),
		head:   head,
		size:   u.stored.size + int64(len(altered.Rows)+len(altered.Days)),
		// During a replay the offset trails the stored version, which would then hide these rows.
		version: max(u.version, u.stored.version),
	}
	if len(u.readings) == 0 && next.labels == u.stored.labels {
		return nil
	}
	w.items = append(w.items, next)
	if u.flight != nil && u.stored.id == 0 {
		w.newFares = append(w.newFares, u)
	}
	// The usual row, a lone reading at the end of its history, replaces nothing and must lose to
	// any other account of it. So it needs no version, which would be a fifth of its size.
	version := next.version
	if len(u.readings) == 1 && !u.readings[0].Retracted && u.continuesHistory() {
		version = 0
	}
	for i := range altered.Rows {
		w.readings = append(w.readings, readingRow{Row: &altered.Rows[i], item: next, version: version})
	}
	for i := range altered.Days {
		w.days = append(w.days, dayRow{Day: &altered.Days[i], item: next})
	}
	if len(w.readings) < maxPendingReadings && len(w.days) < maxPendingDays {
		return nil
	}
	return w.flush(ctx)
}

// flush writes in the order that makes a crash harmless. Days follow the readings
// that they derive from, and an item comes last, so that it vouches for the rest.
func (w *writer) flush(ctx context.Context) error {
	if err := readingsTable.insert(ctx, w.db, w.readings); err != nil {
		return err
	}
	if err := daysTable.insert(ctx, w.db, w.days); err != nil {
		return err
	}
	if err := faresTable.insert(ctx, w.db, w.newFares); err != nil {
		return err
	}
	if err := itemsTable.insert(ctx, w.db, w.items); err != nil {
		return err
	}
	*w = writer{db: w.db}
	return nil
}
