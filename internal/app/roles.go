package app

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/stages"
)

// API is the role that serves the HTTP API and the web page.
const API stages.Role = "api"

// Roles lists every role, in the order that work flows.
var Roles = append([]stages.Role{API}, stages.Roles...)

func (pr *process) has(role stages.Role) bool { return slices.Contains(pr.Roles, role) }

// runRoles runs the stages, the HTTP server and OnStart. The first to fail stops the others.
func (pr *process) runRoles(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, role := range stages.Roles {
		if pr.has(role) {
			group.Go(func() error { return pr.runStages(ctx, role) })
		}
	}
	if pr.Listener != nil {
		group.Go(func() error { return pr.serve(ctx) })
	}
	if pr.OnStart != nil {
		group.Go(func() error { return pr.OnStart(ctx, pr.pipeline) })
	}
	return group.Wait()
}

func (pr *process) runStages(ctx context.Context, role stages.Role) error {
	server, err := connect.ClickHouse(pr.Config.ClickHouse)
	if err != nil {
		return err
	}
	return stages.Run(ctx, pr.pipeline, role, stages.Options{
		Config:     pr.Config,
		ClickHouse: server,
		Channels:   pr.channels,
		Instance:   pr.Instance,
	})
}
