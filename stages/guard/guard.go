// Package guard is the stage from changes to prices. It gives every reading its
// verdict, asks for the checks that confirm one, and pauses stores whose parser breaks.
package guard

import (
	"context"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/guard"
)

// Options are what the stage runs with.
type Options struct {
	Rules rules.Rules
	// Polling spaces the checks that the guard asks for.
	Polling polling.Rules
	// Latest reads the other stages' tables.
	Latest latest.View
}

type changeBatch = pipeline.Batch[*schemas.ChangeEvent]

type guard struct {
	catalog  *catalog.Catalog
	metrics  metrics
	p        *pipeline.Pipeline
	latest   latest.View
	rules    rules.Rules
	schedule *schedule.Schedule
}

// Run runs the stage until ctx ends.
func Run(ctx context.Context, p *pipeline.Pipeline, opts Options) error {
	g := &guard{
		catalog:  catalog.New(p.Redis()),
		metrics:  newMetrics(p.Metrics()),
		p:        p,
		schedule: schedule.New(p.Redis(), opts.Polling),
		rules:    opts.Rules,
		latest:   opts.Latest,
	}
	return pipeline.Stage[*schemas.ChangeEvent]{
		Name:   Name,
		Input:  pipeline.Changes,
		Handle: g.handle,
		Sweeps: []pipeline.Sweep{Items.Sweep(g.forgetIdleItems), Stores.Sweep(g.forgetIdleStores)},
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
			store.HandleChange(event.Change)
		case *schemas.ChangeEvent_Checks:
			for _, check := range event.Checks.GetChecks() {
				store.HandleCheck(check)
			}
		case *schemas.ChangeEvent_Command:
			store.HandleCommand(event.Command)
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
