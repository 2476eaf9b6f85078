package history

import (
	"context"
	"math"
	"slices"

	"github.com/pricetide/pricetide/internal/view/chartcache"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/rollup"
)

// maxRebuildSize is about how many stored readings and days are loaded at once.
const maxRebuildSize = 250_000

// recorder turns the prices topic into history. The topic is partitioned by
// item, so no other recorder writes the items that this one has in hand.
type recorder struct {
	p      *pipeline.Pipeline
	db     database
	charts *chartcache.Cache
	epochs *epochs
	// distrusted holds, by partition, the offset below which stored days and items may have holes.
	distrusted map[int32]int64
}

func newRecorder(p *pipeline.Pipeline, db database) *recorder {
	return &recorder{p: p, db: db, charts: chartcache.New(p.Redis()), epochs: newEpochs(p, db, pipeline.Prices.Name())}
}

func (r *recorder) record(ctx context.Context, records []pipeline.Record[*schemas.PriceEvent]) error {
	epoch, err := r.epochs.current(ctx)
	if err != nil {
		return err
	}
	updates := groupByItem(records, epoch)
	// Even a chart that nothing here alters: an earlier try may have written its rows and got no further.
	var stale []uint64
	for _, u := range updates {
		if len(u.readings) > 0 {
			stale = append(stale, u.id)
		}
	}
	apply := r.db.apply
	if slices.ContainsFunc(records, r.isDistrusted) {
		apply = r.db.applyAnew
	}
	if err := apply(ctx, updates); err != nil {
		return err
	}
	if err := r.db.recordVerdicts(ctx, records); err != nil {
		return err
	}
	if err := r.db.recordStoreEvents(ctx, records); err != nil {
		return err
	}
	return r.charts.Invalidate(ctx, stale)
}

func (r *recorder) isDistrusted(record pipeline.Record[*schemas.PriceEvent]) bool {
	return record.Offset < r.distrusted[record.Partition]
}

// applyAnew rebuilds every item from its readings, which also mends days that ClickHouse has lost.
func (db database) applyAnew(ctx context.Context, updates []*update) error {
	if err := db.loadItems(ctx, updates); err != nil {
		return err
	}
	if err := db.retractEchoes(ctx, updates); err != nil {
		return err
	}
	out := &writer{db: db}
	if err := db.rebuild(ctx, updates, out); err != nil {
		return err
	}
	return out.flush(ctx)
}

// apply folds each item forward where it can, and rebuilds it where it cannot.
func (db database) apply(ctx context.Context, updates []*update) error {
	if err := db.loadItems(ctx, updates); err != nil {
		return err
	}
	if err := db.retractEchoes(ctx, updates); err != nil {
		return err
	}
	if err := db.dropKnownReadings(ctx, slices.DeleteFunc(slices.Clone(updates), (*update).continuesHistory)); err != nil {
		return err
	}
	out := &writer{db: db}
	var rebuilds []*update
	for _, u := range updates {
		if !u.continuesHistory() {
			rebuilds = append(rebuilds, u)
			continue
		}
		head, added := u.stored.head.Fold(u.readings)
		if err := out.add(ctx, u, head, added); err != nil {
			return err
		}
	}
	if err := db.rebuild(ctx, rebuilds, out); err != nil {
		return err
	}
	return out.flush(ctx)
}

// dropKnownReadings spares a rebuild for what comes again: a confirmed first price, a replay, a file imported twice.
func (db database) dropKnownReadings(ctx context.Context, updates []*update) error {
	span := period{fromMs: math.MaxInt64}
	known := make(map[uint64][]bool, len(updates))
	for _, u := range updates {
		span.fromMs, span.toMs = min(span.fromMs, u.readings[0].AtMs), max(span.toMs, u.readings[len(u.readings)-1].AtMs)
		known[u.id] = make([]bool, len(u.readings))
	}
	err := db.eachReading(ctx, updates, span, func(u *update, stored rollup.Row, version uint64) {
		// A row newer than its item is from a write that was cut short, and its days may be missing.
		if version > u.stored.version || stored.AtMs > u.stored.head.FoldedToMs {
			return
		}
		i, found := slices.BinarySearchFunc(u.readings, stored.Key(), func(r rollup.Reading, key rollup.Key) int { return r.Key().Compare(key) })
		if found {
			known[u.id][i] = stored.Covers(u.readings[i])
		}
	})
	if err != nil {
		return err
	}
	for _, u := range updates {
		var unknown []rollup.Reading
		for i, isKnown := range known[u.id] {
			if !isKnown {
				unknown = append(unknown, u.readings[i])
			}
		}
		u.readings = unknown
	}
	return nil
}

func (db database) rebuild(ctx context.Context, updates []*update, out *writer) error {
	for len(updates) > 0 {
		count := 0
		for size := int64(0); count < len(updates) && size < maxRebuildSize; count++ {
			size += updates[count].stored.size
		}
		histories, err := db.loadHistories(ctx, updates[:count])
		if err != nil {
			return err
		}
		for _, u := range updates[:count] {
			stored := histories[u.id]
			u.stored.size = int64(len(stored.Rows) + len(stored.Days))
			head, differences := rollup.Rebuild(*stored, u.readings)
			if err := out.add(ctx, u, head, differences); err != nil {
				return err
			}
		}
		updates = updates[count:]
	}
	return nil
}
