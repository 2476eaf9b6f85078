package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/pricetide/pricetide/internal/app"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
)

type restoreCommand struct {
	stackFlags

	Force     bool `help:"Rebuild a Redis that still holds state, deleting that first."`
	NewBroker bool `help:"The broker was lost, not Redis: write users and watches from Redis to the new topics."`
}

func (c *restoreCommand) Run(ctx context.Context) error {
	cfg, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	logger := app.NewLogger(cfg.Log)
	// A Redis and a broker in one data folder belong to one installation, so it is safe to republish unasked.
	bothEmbedded := len(cfg.Redis.Addresses) == 0 && len(cfg.Kafka.Brokers) == 0
	republish := c.NewBroker || bothEmbedded
	if cfg.NamesEveryServer() {
		return c.restore(ctx, cfg, logger, republish)
	}

	dir, err := c.dataDir()
	if err != nil {
		return err
	}
	if _, err := engine.Find(dir); err == nil {
		return fmt.Errorf("pricetide is running in %s: stop it, restore, and start it again", dir)
	}
	engines, err := engine.Start(ctx, engine.Options{Dir: dir, Config: cfg, Logger: logger, Progress: os.Stderr})
	if err != nil {
		return err
	}
	err = c.restore(ctx, engines.Config, logger, republish)
	return errors.Join(err, engines.Close())
}

func (c *restoreCommand) restore(ctx context.Context, cfg config.Config, logger *slog.Logger, republish bool) error {
	// Republishing comes first, since rebuilding Redis would delete what only Redis still has.
	if republish {
		if err := c.republish(ctx, cfg, logger); err != nil {
			return err
		}
	}
	if c.NewBroker && !c.Force {
		return nil
	}
	report, err := app.Restore(ctx, cfg, logger, c.Force)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("Restored %s.\n", report)
	return err
}

func (c *restoreCommand) republish(ctx context.Context, cfg config.Config, logger *slog.Logger) error {
	report, err := app.Republish(ctx, cfg, logger)
	if err != nil {
		return err
	}
	switch {
	case report != "":
		_, err = fmt.Println(report)
	case c.NewBroker:
		_, err = fmt.Println("The broker lacks nothing that Redis has seen.")
	}
	return err
}
