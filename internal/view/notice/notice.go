// Package notice notifies the admins of events in the installation itself.
package notice

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// Notice is an event that every admin should know of. Equal notices get equal ids, so a repeat is not sent.
type Notice struct {
	Kind schemas.AlertKind
	// Subject names the part that it is about, such as "Redis".
	Subject string
	// Detail says in plain words what happened and what to do.
	Detail string
	// At is when it happened.
	At time.Time
}

// For returns the notice as an alert for one admin.
func (n Notice) For(admin uint64) *schemas.Alert {
	kind := enum.Name(n.Kind)
	atMs := n.At.UnixMilli()
	return &schemas.Alert{
		Id:           ident.Derive("notice", kind, n.Subject, ident.Pack(admin, uint64(atMs))),
		UserId:       admin,
		Kind:         n.Kind,
		Item:         &schemas.Item{Store: n.Subject},
		Reason:       kind,
		Detail:       n.Detail,
		ObservedAtMs: atMs,
		DecidedAtMs:  atMs,
	}
}

// Publish hands the notice to the notify stage, which sends it to every admin's channels at once.
func (n Notice) Publish(ctx context.Context, p *pipeline.Pipeline) error {
	admins, err := catalog.New(p.Redis()).Admins(ctx)
	if err != nil {
		return err
	}
	alerts := make([]*schemas.Alert, len(admins))
	for i, admin := range admins {
		alerts[i] = n.For(admin)
	}
	_, err = pipeline.Alerts.Publish(ctx, p, alerts...)
	return err
}
