package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/pricetide/pricetide/internal/app"
	"github.com/pricetide/pricetide/internal/app/demo"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/pipeline"
)

type upCommand struct {
	stackFlags

	Listen string `placeholder:"ADDR" help:"Address of the API (default: 127.0.0.1:8080)."`
	Demo   bool   `help:"Add a simulated shop, fare provider and shopper, with waits of seconds. Without --data, nothing is kept."`
}

func (c *upCommand) Run(ctx context.Context) error {
	cfg, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	if !c.Demo {
		return c.up(ctx, cfg, nil)
	}

	simulation, err := demo.Open(ctx, &cfg)
	if err != nil {
		return err
	}
	defer simulation.Close()
	if c.Data == "" {
		c.Data, err = os.MkdirTemp("", "pricetide-demo-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(c.Data)
	}
	return c.up(ctx, cfg, simulation)
}

// up starts the embedded engines and runs every role until ctx ends. simulation is nil without --demo.
func (c *upCommand) up(ctx context.Context, cfg config.Config, simulation *demo.Demo) (err error) {
	dir, err := c.dataDir()
	if err != nil {
		return err
	}
	// This comes before listening: a second `up` usually wants the same port too, but the folder is the real conflict.
	if _, err := engine.Find(dir); err == nil {
		return fmt.Errorf("pricetide is already running in %s: stop it first, or pass another folder with --data", dir)
	}
	listener, err := app.Listen(ctx, cmp.Or(c.Listen, cfg.Listen))
	if err != nil {
		return err
	}
	defer listener.Close()
	cfg.Listen = listener.Addr().String()
	cfg.PublicURL = cfg.BaseURL()

	logger := app.NewLogger(cfg.Log)
	engines, err := engine.Start(ctx, engine.Options{Dir: dir, Config: cfg, Logger: logger, Progress: os.Stderr})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engines.Close()) }()
	if simulation != nil {
		if err := requireUnusedStack(ctx, engines.Config); err != nil {
			return err
		}
	}

	onStart := func(ctx context.Context, p *pipeline.Pipeline) error {
		printAddresses(os.Stderr, engines, dir, c.dataFlag())
		publicURL := engines.Config.BaseURL()
		if simulation == nil {
			return welcome(ctx, os.Stderr, p, publicURL, c.dataFlag())
		}
		return simulation.Run(ctx, p, demo.Options{
			API:       "http://" + cfg.Listen,
			PublicURL: publicURL,
			DataDir:   dir,
			Out:       os.Stderr,
		})
	}
	return app.Up(ctx, engines, app.Options{
		Config:   engines.Config,
		Roles:    app.Roles,
		Listener: listener,
		Instance: engines.Instance,
		Logger:   logger,
		OnStart:  onStart,
	})
}

// requireUnusedStack keeps the demo away from a stack in real use. The demo would poll its stores
// every few seconds, and alert its users to invented fares.
func requireUnusedStack(ctx context.Context, cfg config.Config) error {
	inUse, err := app.HasOwner(ctx, cfg.Redis)
	if err != nil {
		return err
	}
	if inUse {
		return errors.New("this stack has been run without --demo, and a demo would disturb its watches: " +
			"give the demo an empty folder with --data, and no servers in its config")
	}
	return nil
}

// dataFlag gives the flag that another command needs to find this stack, with a space before it, or nothing.
func (c *upCommand) dataFlag() string {
	if c.Data == "" {
		return ""
	}
	return fmt.Sprintf(" --data %q", c.Data)
}
