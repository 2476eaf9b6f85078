package main

import (
	"context"

	"github.com/pricetide/pricetide/internal/app/engine"
)

// engineCommand is what `up` runs as a child for each embedded engine.
type engineCommand struct {
	Name engine.Name `arg:""`
	Dir  string      `arg:""`
}

func (c *engineCommand) Run(ctx context.Context) error {
	return engine.Serve(ctx, c.Name, c.Dir)
}
