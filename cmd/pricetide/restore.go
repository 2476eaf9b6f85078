package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/pricetide/pricetide/internal/app"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/engine"
)

type restoreCommand struct {
	stackFlags

	Force bool `help:"Rebuild a Redis that still holds state, deleting that first."`
}

func (c *restoreCommand) Run(ctx context.Context) (err error) {
	cfg, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	logger := app.NewLogger(cfg.Log)
	if !cfg.NamesEveryServer() {
		dir, dirErr := c.dataDir()
		if dirErr != nil {
			return dirErr
		}
		if _, findErr := engine.Find(dir); findErr == nil {
			return fmt.Errorf("pricetide is running in %s: stop it, restore, and start it again", dir)
		}
		engines, startErr := engine.Start(ctx, engine.Options{Dir: dir, Config: cfg, Logger: logger, Progress: os.Stderr})
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, engines.Close()) }()
		cfg = engines.Config
	}
	report, err := app.Restore(ctx, cfg, logger, c.Force)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("Restored %d users, %d watches, %d prices, what %d watches were told, %d waiting notifications and %d unsent messages.\n",
		report.Users, report.Watches, report.Items, report.Told, report.Pending, report.Messages)
	return err
}
