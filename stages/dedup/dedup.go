// Package dedup is the stage from observations to changes. A new price hash
// goes on whole; every other check goes on as a few bytes in its store's pack.
package dedup

import (
	"context"
	"iter"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/dedup"
)

// Options are what the stage runs with.
type Options struct {
	Rules rules.Rules
	// Latest reads the other stages' tables.
	Latest latest.View
}

type deduper struct {
	p      *pipeline.Pipeline
	rules  rules.Rules
	latest latest.View
}

// Run runs the stage until ctx ends.
func Run(ctx context.Context, p *pipeline.Pipeline, opts Options) error {
	d := deduper{p: p, rules: opts.Rules, latest: opts.Latest}
	return pipeline.Stage[*schemas.Observation]{
		Name:   Name,
		Input:  pipeline.Observations,
		Handle: d.handle,
		Sweeps: []pipeline.Sweep{LastChecks.Sweep(d.forgetIdle)},
	}.Run(ctx, p)
}

func (d deduper) handle(ctx context.Context, batch *pipeline.Batch[*schemas.Observation]) error {
	for _, departed := range batch.Timers {
		LastChecks.Delete(batch.Tx, departed)
	}
	keys := make([]string, len(batch.Records))
	for i, record := range batch.Records {
		keys[i] = ident.Pack(record.Event.GetItem().GetId())
	}
	items, err := LastChecks.Load(ctx, batch.Tx, keys)
	if err != nil {
		return err
	}
	out := newPacker(func(event *schemas.ChangeEvent) { pipeline.Changes.Emit(batch.Tx, event) })
	// replays holds how many of an item's next records have been seen before.
	replays := map[string]int{}
	for i, record := range batch.Records {
		seen := items[keys[i]]
		if seen == nil {
			seen = &state.LastCheck{}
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
		result, outage := d.rules.Observe(seen, record.Event, record.Time, batch.Now)
		out.add(result)
		if outage != nil {
			out.emit(&schemas.ChangeEvent{Event: &schemas.ChangeEvent_Outage{Outage: outage}})
		}
		LastChecks.Put(batch.Tx, keys[i], seen)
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
