package main

import (
	"context"
	"os"
	"time"

	"github.com/pricetide/pricetide/internal/importer"
)

type importCommand struct {
	stackFlags
	fileFlags
	DryRun       bool          `help:"Check the files and print their rows as JSON Lines. Needs no running stack."`
	StallTimeout time.Duration `name:"patience" default:"1m" help:"How long to wait for a broker or stage that makes no progress."`
}

func (c *importCommand) Run(ctx context.Context) error {
	if c.DryRun {
		printRows := func(rows *importer.Import) error { return rows.Print(ctx, os.Stdout) }
		return c.process(ctx, "Would import", printRows)
	}
	// Connecting first spares a long read when no stack runs.
	_, p, disconnect, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer disconnect()
	publish := func(rows *importer.Import) error { return rows.Publish(ctx, p, c.StallTimeout) }
	return c.process(ctx, "Imported", publish)
}
