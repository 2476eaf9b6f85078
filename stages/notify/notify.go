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

// Options say how often users are told, and by what means.
type Options struct {
	// DigestWait is how long notifications gather before they become a message.
	DigestWait time.Duration
	// MinGap is the least time between two messages to a user.
	MinGap time.Duration
	// DailyCap is the most messages in a user's day; zero means no cap.
	DailyCap int
	// FreshFor is how old an item's last check may be when its notification is sent; an older one is
	// made again first. It should exceed DigestWait. Zero means any age.
	FreshFor time.Duration
	// ClickHouse, if set, holds the history that buy-or-wait advice on fares is learnt from. It need not be up.
	ClickHouse *chgo.Options

	// AllowPrivate lets the URLs that users give reach private and loopback addresses.
	AllowPrivate bool
	// PublicURL is where users reach this installation.
	PublicURL string
	SMTP      SMTP
	FCM       FCM
	APNs      APNs
}

// SMTP names a mail server. Without a Host, email is off.
type SMTP struct {
	Host string
	// Port defaults to 587, or to 465 with implicit TLS.
	Port               int
	Username, Password string
	From               string
	// TLS is auto (the default), starttls, implicit or none.
	TLS string
}

// FCM names a Firebase project. Without a CredentialsFile, FCM is off.
type FCM struct {
	// CredentialsFile is a service account's key, in JSON.
	CredentialsFile string
	// Endpoint defaults to Google's.
	Endpoint string
}

// APNs names an app at Apple. Without a KeyFile, APNs is off.
type APNs struct {
	// KeyFile is the .p8 file of the key with the id KeyID.
	KeyFile, KeyID, TeamID string
	// Topic is the app's bundle id.
	Topic string
	// Endpoint defaults to Apple's for production.
	Endpoint string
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
		p: p, catalog: catalog.New(p.Redis()), schedule: schedule.New(p.Redis(), polling.Rules{}),
		rules: rules.Rules{DigestWait: opts.DigestWait, MinGap: opts.MinGap, DailyCap: opts.DailyCap, FreshFor: opts.FreshFor},
	}
	gate := &gate{reviewer: reviewer, adviser: newAdviser(history, p.Logger())}
	channels := channel.New(channel.Options{
		AllowPrivate: opts.AllowPrivate, SMTP: channel.SMTP(opts.SMTP), PublicURL: opts.PublicURL, FCM: channel.FCM(opts.FCM), APNs: channel.APNs(opts.APNs),
	})
	if err := channels.Check(); err != nil {
		return err
	}
	sender := &sender{reviewer: reviewer, couriers: newCouriers(ctx, p, channels)}
	defer sender.couriers.stop()

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return pipeline.Stage[*schemas.Alert]{
			Name: latest.Inboxes.Stage, Input: pipeline.Alerts, RelativeTimers: true, Handle: gate.handle,
		}.Run(ctx, p)
	})
	group.Go(func() error {
		return pipeline.Stage[*schemas.DeliveryEvent]{
			Name: latest.Jobs.Stage, Input: pipeline.Deliveries, RelativeTimers: true, Handle: sender.handle,
			Sweeps: []pipeline.Sweep{failureRuns.Sweep(sweepFailures), latest.Digests.Sweep(sweepDigests)},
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
