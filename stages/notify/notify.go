// Package notify holds the two stages that take alerts to people. The decisions are made in
// stages/internal/rules/notify; this package loads, saves, emits and sends. Its tables are in tables.go.
//
// The gather stage reads the alerts topic, and writes messages to the deliveries topic:
//
//  1. It puts each alert into its user's inbox, and sets a timer for when the user's limits allow a message
//     (gather.go). A large inbox is stored in pages (overflow.go).
//  2. When an inbox is due, it reviews the alerts against the current prices (reviewer.go), adds advice to fares
//     (adviser.go), and emits one message for each channel (release.go).
//
// The send stage reads the deliveries topic, its own output included:
//
//  3. It keeps a job for each message, until an attempt settles it (send.go).
//  4. When a job is due, it reviews the message again if it is a retry or late (retries.go), and then cancels it
//     or hands it to the workers (dispatch.go).
//  5. The workers are shared out among the destinations (pool.go). They make the attempt (deliver.go), at most once
//     for an email (claims.go), and publish its result to the topic (reports.go), where step 3 finds it.
//  6. It follows which alerts reached any channel (digests.go). For the gather stage, it records the watches whose
//     alerts keep failing (failures.go) and the alerts that have been in a message (queued.go).
package notify

import (
	"context"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"golang.org/x/sync/errgroup"

	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/internal/view/warehouse"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
)

// Options are what the stages run with.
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
		history, err = warehouse.Open(opts.ClickHouse)
		if err != nil {
			return err
		}
		defer history.Close()
	}
	reviewer := newReviewer(p, opts)
	gatherer := &gatherer{reviewer: reviewer, adviser: newAdviser(history, p.Logger())}
	sender := &sender{reviewer: reviewer, deliverer: newDeliverer(ctx, p, opts.Channels)}
	defer sender.deliverer.stop()

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return pipeline.Stage[*schemas.Alert]{
			Name:           GatherName,
			Input:          pipeline.Alerts,
			RelativeTimers: true,
			Handle:         gatherer.handle,
		}.Run(ctx, p)
	})
	group.Go(func() error {
		return pipeline.Stage[*schemas.DeliveryEvent]{
			Name:           SendName,
			Input:          pipeline.Deliveries,
			RelativeTimers: true,
			Handle:         sender.handle,
			Sweeps:         []pipeline.Sweep{failureRuns.Sweep(sweepFailures), Digests.Sweep(sweepDigests)},
		}.Run(ctx, p)
	})
	return group.Wait()
}
