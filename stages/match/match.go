// Package match is the stage from prices to alerts. It keeps each item's
// standing price, and what each watch was last told.
package match

import (
	"context"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/match"
)

// Options are what the stage runs with.
type Options struct {
	Rules rules.Rules
	// Latest reads the other stages' tables.
	Latest latest.View
}

// Run runs the stage until ctx ends.
func Run(ctx context.Context, p *pipeline.Pipeline, opts Options) error {
	watches := catalog.New(p.Redis())
	idle := sweeper{catalog: watches}
	return pipeline.Stage[*schemas.PriceEvent]{
		Name:  Name,
		Input: pipeline.Prices,
		Handle: func(ctx context.Context, batch *pipeline.Batch[*schemas.PriceEvent]) error {
			return (&matcher{Batch: batch, p: p, rules: opts.Rules, latest: opts.Latest, catalog: watches, deals: deals{}}).run(ctx)
		},
		Sweeps: []pipeline.Sweep{Prices.Sweep(idle.forgetIdleItems), Boards.Sweep(idle.pruneBoards)},
	}.Run(ctx, p)
}

// matcher is the work on one batch. It applies every price first and matches
// against where they end, so a deal that came and went in a backlog tells nobody.
type matcher struct {
	*pipeline.Batch[*schemas.PriceEvent]
	p       *pipeline.Pipeline
	latest  latest.View
	rules   rules.Rules
	catalog *catalog.Catalog

	// standings is keyed by packed item id.
	standings map[string]*state.ItemPrice
	routes    routes
	walks     walks
	deals     deals
	requests  []request
	cases     []watchCase
}

func (m *matcher) run(ctx context.Context) error {
	for _, step := range []func(context.Context) error{
		m.loadStandings, m.loadBoards, m.resume, m.applyRecords, m.walk, m.lookUpRequests, m.loadPicks, m.decide,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}
