// Package guard is the stage from changes to prices. It gives every reading its
// verdict, asks for the checks that confirm one, and pauses stores whose parser breaks.
package guard

import (
	"cmp"
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/guard"
)

// Options say which prices are held, and for how long.
type Options struct {
	// ConfirmAfter is how long a price must last if something speaks for it; other waits are multiples of it.
	// With zero, the next reading confirms it.
	ConfirmAfter time.Duration
	// FareConfirmAfter is the same for a fare, of which every drop is held.
	FareConfirmAfter time.Duration
	// FareBounce is the time within which a fare that goes back up becomes a glitch.
	FareBounce time.Duration
	// HoldPercent is the fall past which a price is held, and so is a rise of the same factor. Zero means 40.
	HoldPercent float64
	// DeepPercent is the fall past which a price looks like a mistake. Zero means 80.
	DeepPercent float64
	// Window is how long a check counts as evidence about its store. Zero means an hour.
	Window time.Duration
	// Rate is the most requests a second to one store, by which it is swept as a sale begins. Zero means 5.
	Rate float64
}

type changeBatch = pipeline.Batch[*schemas.ChangeEvent]

type guard struct {
	catalog  *catalog.Catalog
	metrics  metrics
	p        *pipeline.Pipeline
	rules    rules.Rules
	schedule *schedule.Schedule
}

// Run runs the stage until ctx ends.
func Run(ctx context.Context, p *pipeline.Pipeline, opts Options) error {
	g := &guard{
		catalog:  catalog.New(p.Redis()),
		metrics:  newMetrics(p.Metrics()),
		p:        p,
		schedule: schedule.New(p.Redis(), polling.Rules{Rate: opts.Rate}),
		rules: rules.Rules{
			ConfirmAfter: opts.ConfirmAfter, HoldPercent: cmp.Or(opts.HoldPercent, 40), DeepPercent: cmp.Or(opts.DeepPercent, 80),
			Window: cmp.Or(opts.Window, time.Hour), FareConfirmAfter: opts.FareConfirmAfter, FareBounce: opts.FareBounce,
		},
	}
	return pipeline.Stage[*schemas.ChangeEvent]{
		Name:   latest.Guarded.Stage,
		Input:  pipeline.Changes,
		Handle: g.handle,
		Sweeps: []pipeline.Sweep{latest.Guarded.Sweep(g.forgetIdleItems), latest.Healths.Sweep(g.forgetIdleStores)},
	}.Run(ctx, p)
}

func (g *guard) handle(ctx context.Context, batch *changeBatch) error {
	w, err := g.load(ctx, batch)
	if err != nil {
		return err
	}
	for _, record := range batch.Records {
		store := w.byName[record.Event.StoreName()]
		switch event := record.Event.GetEvent().(type) {
		case *schemas.ChangeEvent_Change:
			store.Change(event.Change)
		case *schemas.ChangeEvent_Checks:
			for _, check := range event.Checks.GetChecks() {
				store.Check(check)
			}
		case *schemas.ChangeEvent_Command:
			store.Command(event.Command)
		}
	}
	if err := g.dismissUnwatched(ctx, w.stores); err != nil {
		return err
	}
	if err := w.settle(ctx); err != nil {
		return err
	}
	w.save()
	passOutages(batch)
	batch.Tx.AfterSave(func() { g.metrics.record(w.stores) })
	if err := g.announce(ctx, w); err != nil {
		return err
	}
	// These go before the save: a check that is asked for twice does no harm, one that is forgotten does.
	return g.requestChecks(ctx, w.stores)
}

// passOutages comes after the verdicts, so that no watch fires on the price from before an outage that has just ended.
func passOutages(batch *changeBatch) {
	for _, record := range batch.Records {
		if outage := record.Event.GetOutage(); outage != nil {
			pipeline.Prices.Emit(batch.Tx, &schemas.PriceEvent{Event: &schemas.PriceEvent_Outage{Outage: outage}})
		}
	}
}
