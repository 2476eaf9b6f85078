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

func (c *restoreCommand) Run(ctx context.Context) (err error) {
	cfg, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	logger := app.NewLogger(cfg.Log)
	// What lies in one data folder belongs together.
	sharesFolder := len(cfg.Redis.Addresses) == 0 && len(cfg.Kafka.Brokers) == 0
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
	if c.NewBroker || sharesFolder {
		if err := c.republish(ctx, cfg, logger); err != nil || (c.NewBroker && !c.Force) {
			return err
		}
	}
	report, err := app.Restore(ctx, cfg, logger, c.Force)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("Restored %s.\n", report)
	return err
}

// republish comes before a restore, which would otherwise delete what only Redis still has.
func (c *restoreCommand) republish(ctx context.Context, cfg config.Config, logger *slog.Logger) error {
	report, err := app.Republish(ctx, cfg, logger)
	switch {
	case err != nil:
	case report != "":
		_, err = fmt.Println(report)
	case c.NewBroker:
		_, err = fmt.Println("The broker lacks nothing that Redis has seen.")
	}
	return err
}
