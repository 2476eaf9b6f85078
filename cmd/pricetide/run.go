package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pricetide/pricetide/internal/app"
	"github.com/pricetide/pricetide/stages"
)

type runCommand struct {
	stackFlags

	Roles  []stages.Role `arg:"" name:"role" help:"Any of api, index, fetch, dedup, guard, history, match and notify."`
	Listen string        `placeholder:"ADDR" help:"Address of the API, /readyz and /metrics. Without the api role there is none by default."`
}

func (c *runCommand) Run(ctx context.Context) error {
	for _, role := range c.Roles {
		if !slices.Contains(app.Roles, role) {
			return fmt.Errorf("there is no role %.40q: choose from %v", role, app.Roles)
		}
	}
	cfg, err := c.load()
	if err != nil {
		return err
	}
	opts := app.Options{Config: cfg, Roles: c.Roles, Logger: app.NewLogger(cfg.Log)}
	if c.Listen != "" || slices.Contains(c.Roles, app.API) {
		opts.Listener, err = app.Listen(ctx, cmp.Or(c.Listen, cfg.Listen))
		if err != nil {
			return err
		}
		defer opts.Listener.Close()
	}
	opts.Logger.InfoContext(ctx, "starting", "roles", c.Roles)
	return app.Run(ctx, opts)
}
