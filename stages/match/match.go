// Package match is the stage from prices to alerts. It keeps each item's
// standing price, and what each watch was last told.
package match

import (
	"cmp"
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/match"
)

// Options are the thresholds of matching. Zero means zero, except where it says otherwise.
type Options struct {
	// Debounce is the least time between two alerts of one watch.
	Debounce time.Duration
	// RefirePercent is how far under the price last told a price must be to be told too.
	RefirePercent float64
	// RearmPercent is how far over its target a price must rise for a watch to start afresh.
	RearmPercent float64
	// MeanDropPercent is how far under the 7-day mean, or the usual price, counts as a drop.
	MeanDropPercent float64
	// MinDropPercent is the least fall from the last price that counts, and MinHistory what the rule of the mean needs.
	MinDropPercent float64
	MinHistory     time.Duration
	// BigDrops holds, by currency, the fall in minor units from the usual price that counts whatever its percentage.
	BigDrops map[string]int64
	// PausedRetry is how often a watch that waits for a paused store is looked at; zero means a minute.
	PausedRetry time.Duration
	// FareGrace is how long a fare waits for a cheaper one on another of the watch's dates to be confirmed.
	FareGrace time.Duration
}

var savedWalks = pipeline.Table[*state.Sweep]{Stage: latest.Standings.Stage, Name: "sweeps"}

// Run runs the stage until ctx ends.
func Run(ctx context.Context, p *pipeline.Pipeline, opts Options) error {
	opts.PausedRetry = cmp.Or(opts.PausedRetry, time.Minute)
	watches := catalog.New(p.Redis())
	idle := sweeper{catalog: watches}
	return pipeline.Stage[*schemas.PriceEvent]{
		Name:  latest.Standings.Stage,
		Input: pipeline.Prices,
		Handle: func(ctx context.Context, batch *pipeline.Batch[*schemas.PriceEvent]) error {
			return (&matcher{Batch: batch, p: p, rules: rules.Rules(opts), catalog: watches, deals: deals{}}).run(ctx)
		},
		Sweeps: []pipeline.Sweep{latest.Standings.Sweep(idle.forgetIdleItems), latest.Boards.Sweep(idle.pruneBoards)},
	}.Run(ctx, p)
}

// matcher is the work on one batch. It applies every price first and matches
// against where they end, so a deal that came and went in a backlog tells nobody.
type matcher struct {
	*pipeline.Batch[*schemas.PriceEvent]
	p       *pipeline.Pipeline
	rules   rules.Rules
	catalog *catalog.Catalog

	// standings is keyed by packed item id.
	standings map[string]*state.Standing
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
