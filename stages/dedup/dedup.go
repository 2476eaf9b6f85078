// Package dedup is the stage from observations to changes. A new price hash
// goes on whole; every other check goes on as a few bytes in its store's pack.
package dedup

import (
	"context"

	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/internal/latest"
	rules "github.com/pricetide/pricetide/internal/rules/dedup"
	"github.com/pricetide/pricetide/internal/state"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// Options has no settings yet.
type Options struct{}

// Run runs the stage until ctx ends.
func Run(ctx context.Context, p *pipeline.Pipeline, _ Options) error {
	return pipeline.Stage[*schemas.Observation]{Name: latest.Seen.Stage, Input: pipeline.Observations, Handle: handle}.Run(ctx, p)
}

func handle(ctx context.Context, batch *pipeline.Batch[*schemas.Observation]) error {
	keys := make([]string, len(batch.Records))
	for i, record := range batch.Records {
		keys[i] = ident.Pack(record.Event.GetItem().GetId())
	}
	items, err := latest.Seen.Load(ctx, batch.Tx, keys)
	if err != nil {
		return err
	}
	out := newPacker(func(event *schemas.ChangeEvent) { pipeline.Changes.Emit(batch.Tx, event) })
	for i, record := range batch.Records {
		seen := items[keys[i]]
		if seen == nil {
			seen = &state.Seen{}
			items[keys[i]] = seen
		}
		out.add(rules.Decide(seen, record.Event))
		latest.Seen.Put(batch.Tx, keys[i], seen)
	}
	out.flush()
	return nil
}
