// Package dedup is the stage from observations to changes. A new price hash
// goes on whole; every other check goes on as a few bytes in its store's pack.
package dedup

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/dedup"
)

// Options say when an item's failed checks are an outage, of which its watchers are told.
type Options struct {
	// FailingChecks is how many must fail in a row. Zero means 5.
	FailingChecks int
	// FailingAfter is how long that must last.
	FailingAfter time.Duration
}

type deduper struct {
	p        *pipeline.Pipeline
	patience rules.Patience
}

// Run runs the stage until ctx ends.
func Run(ctx context.Context, p *pipeline.Pipeline, opts Options) error {
	d := deduper{p: p, patience: rules.Patience{Checks: cmp.Or(opts.FailingChecks, 5), Time: opts.FailingAfter}}
	return pipeline.Stage[*schemas.Observation]{
		Name:   latest.Seen.Stage,
		Input:  pipeline.Observations,
		Handle: d.handle,
		Sweeps: []pipeline.Sweep{latest.Seen.Sweep(d.forgetIdle)},
	}.Run(ctx, p)
}

func (d deduper) handle(ctx context.Context, batch *pipeline.Batch[*schemas.Observation]) error {
	for _, departed := range batch.Timers {
		latest.Seen.Delete(batch.Tx, departed)
	}
	keys := make([]string, len(batch.Records))
	for i, record := range batch.Records {
		keys[i] = ident.Pack(record.Event.GetItem().GetId())
	}
	items, err := latest.Seen.Load(ctx, batch.Tx, keys)
	if err != nil {
		return err
	}
	out := newPacker(func(event *schemas.ChangeEvent) { pipeline.Changes.Emit(batch.Tx, event) })
	// replays holds how many of an item's next records have been seen before.
	replays := map[string]int{}
	for i, record := range batch.Records {
		seen := items[keys[i]]
		if seen == nil {
			seen = &state.Seen{}
			items[keys[i]] = seen
			if flight := record.Event.GetItem().GetFlight(); flight != nil {
				batch.Tx.SetTimer(keys[i], fare.ForgetAt(flight, batch.Now))
			}
		}
		if len(seen.GetTiedHashes()) > 0 && replays[keys[i]] == 0 {
			replays[keys[i]] = rules.ReplayedTies(seen, sameItem(batch.Records[i:]))
		}
		if replays[keys[i]] > 0 {
			replays[keys[i]]--
			continue
		}
		result, outage := d.patience.Take(seen, record.Event, record.Time, batch.Now)
		out.add(result)
		if outage != nil {
			out.emit(&schemas.ChangeEvent{Event: &schemas.ChangeEvent_Outage{Outage: outage}})
		}
		latest.Seen.Put(batch.Tx, keys[i], seen)
	}
	out.flush()
	return nil
}

// sameItem yields the first record's observation, and the later ones of its item.
func sameItem(records []pipeline.Record[*schemas.Observation]) iter.Seq[*schemas.Observation] {
	return func(yield func(*schemas.Observation) bool) {
		id := records[0].Event.GetItem().GetId()
		for _, record := range records {
			if record.Event.GetItem().GetId() == id && !yield(record.Event) {
				return
			}
		}
	}
}
