// Package notify holds the two stages from alerts to people. The first gathers
// each user's alerts into messages on the deliveries topic; the second sends
// them, each channel at its own pace.
package notify

import (
	"context"
	"time"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"golang.org/x/sync/errgroup"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/internal/view/warehouse"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
)

// Options are what the stage runs with.
type Options struct {
	Rules rules.Rules
	// Channels sends the messages.
	Channels *channel.Sender
	// ClickHouse, if set, holds the history that buy-or-wait advice on fares is learnt from. It need not be up.
	ClickHouse *chgo.Options
	// Latest reads the other stages' tables.
	Latest latest.View
}

// Run runs both stages until ctx ends, and gives the messages in flight a moment to finish.
func Run(ctx context.Context, p *pipeline.Pipeline, opts Options) error {
	var history *warehouse.DB
	if opts.ClickHouse != nil {
		var err error
		if history, err = warehouse.Open(opts.ClickHouse); err != nil {
			return err
		}
		defer history.Close()
	}
	reviewer := &reviewer{
		p: p, catalog: catalog.New(p.Redis()), schedule: schedule.New(p.Redis(), polling.Defaults()),
		rules:  opts.Rules,
		latest: opts.Latest,
	}
	gate := &gate{reviewer: reviewer, adviser: newAdviser(history, p.Logger())}
	sender := &sender{reviewer: reviewer, couriers: newCouriers(ctx, p, opts.Channels)}
	defer sender.couriers.stop()

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return pipeline.Stage[*schemas.Alert]{
			Name: GatherName, Input: pipeline.Alerts, RelativeTimers: true, Handle: gate.handle,
		}.Run(ctx, p)
	})
	group.Go(func() error {
		return pipeline.Stage[*schemas.DeliveryEvent]{
			Name: SendName, Input: pipeline.Deliveries, RelativeTimers: true, Handle: sender.handle,
			Sweeps: []pipeline.Sweep{failureRuns.Sweep(sweepFailures), Digests.Sweep(sweepDigests)},
		}.Run(ctx, p)
	})
	return group.Wait()
}

func emitOutcome(tx *pipeline.Tx, alert *schemas.Alert, disposition schemas.Disposition, reason string, now time.Time) {
	emit(tx, &schemas.Outcome{Alert: alert, Disposition: disposition, Reason: reason, AtMs: now.UnixMilli()})
}

func emit(tx *pipeline.Tx, outcome *schemas.Outcome) {
	pipeline.Deliveries.Emit(tx, &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Outcome{Outcome: outcome}})
}

func emitMessages(tx *pipeline.Tx, messages ...*schemas.Message) {
	for _, message := range messages {
		pipeline.Deliveries.Emit(tx, &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Message{Message: message}})
	}
}
