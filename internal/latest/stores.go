package latest

import (
	"context"

	"github.com/pricetide/pricetide/internal/state"
	"github.com/pricetide/pricetide/pipeline"
)

// Healths is the guard's table of stores, keyed by name.
var Healths = pipeline.Table[*state.Health]{Stage: "guard", Name: "stores"}

// ReadHealths gives the guard's view of stores, with nil for those it does not know.
func ReadHealths(ctx context.Context, p *pipeline.Pipeline, stores []string) (map[string]*state.Health, error) {
	return peek(ctx, p, Healths, stores, func(store string) pipeline.Lookup { return pipeline.Lookup{Route: store, Key: store} })
}

// PausedStores says for each store whether its alerts are paused.
func PausedStores(ctx context.Context, p *pipeline.Pipeline, stores []string) (map[string]bool, error) {
	healths, err := ReadHealths(ctx, p, stores)
	paused := make(map[string]bool, len(healths))
	for store, health := range healths {
		paused[store] = health.GetPause() != nil
	}
	return paused, err
}
