// Package guard is the stage from changes to prices. It gives every reading its verdict.
package guard

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/internal/latest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// Options say which prices are held, and for how long.
type Options struct {
	ConfirmAfter             time.Duration
	HoldPercent, DeepPercent float64
}

const dayMs = int64(24 * time.Hour / time.Millisecond)

var accepted = pipeline.Table[*schemas.Price]{Stage: latest.Healths.Stage, Name: "accepted"}

// Run runs the stage until ctx ends.
func Run(ctx context.Context, p *pipeline.Pipeline, _ Options) error {
	return pipeline.Stage[*schemas.ChangeEvent]{Name: accepted.Stage, Input: pipeline.Changes, Handle: handle}.Run(ctx, p)
}

func handle(ctx context.Context, batch *pipeline.Batch[*schemas.ChangeEvent]) error {
	emit := func(price *schemas.Price) {
		price.DecidedAtMs = batch.Now.UnixMilli()
		pipeline.Prices.Emit(batch.Tx, &schemas.PriceEvent{Event: &schemas.PriceEvent_Price{Price: price}})
	}
	var keys []string
	for _, record := range batch.Records {
		for _, check := range record.Event.GetChecks().GetChecks() {
			keys = append(keys, ident.Pack(check.GetItemId()))
		}
	}
	prices, err := accepted.Load(ctx, batch.Tx, keys)
	if err != nil {
		return err
	}
	for _, record := range batch.Records {
		if o := record.Event.GetChange().GetObservation(); o != nil {
			price := &schemas.Price{Item: o.GetItem(), ObservedAtMs: o.GetObservedAtMs(), Offer: o.GetOffer(), Source: o.GetSource()}
			price.Verdict, price.Reason = schemas.Verdict_VERDICT_LATE, "late"
			if !record.Event.GetChange().GetLate() {
				price.Verdict, price.Reason = schemas.Verdict_VERDICT_ACCEPTED, "change"
				prices[ident.Pack(o.GetItem().GetId())] = price
				accepted.Put(batch.Tx, ident.Pack(o.GetItem().GetId()), price)
			}
			emit(price)
		}
		for _, check := range record.Event.GetChecks().GetChecks() {
			last := prices[ident.Pack(check.GetItemId())]
			if last != nil && check.GetStatus().Succeeded() && check.GetObservedAtMs()/dayMs > check.GetLastPricedAtMs()/dayMs {
				emit(&schemas.Price{
					Item: last.GetItem(), ObservedAtMs: check.GetObservedAtMs(), Offer: last.GetOffer(), Source: check.GetSource(),
					Verdict: schemas.Verdict_VERDICT_STANDING,
				})
			}
		}
	}
	return nil
}
