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

func (c *upCommand) Run(ctx context.Context) (err error) {
	cfg, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	var simulated *demo.Demo
	if c.Demo {
		if simulated, err = demo.Open(ctx, &cfg); err != nil {
			return err
		}
		defer simulated.Close()
		if c.Data == "" {
			if c.Data, err = os.MkdirTemp("", "pricetide-demo-"); err != nil {
				return err
			}
			defer os.RemoveAll(c.Data)
		}
	}
	dir, err := c.dataDir()
	if err != nil {
		return err
	}
	// A second `up` usually wants the same port too, and the folder is the more useful thing to name.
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
	if c.Demo {
		if err := refuseOwnedStack(ctx, engines.Config); err != nil {
			return err
		}
	}

	return app.Up(ctx, engines, app.Options{
		Config: engines.Config, Roles: app.Roles, Listener: listener, Instance: engines.Instance, Logger: logger,
		Beside: func(ctx context.Context, p *pipeline.Pipeline) error {
			c.greet(dir, engines)
			if !c.Demo {
				return welcome(ctx, os.Stderr, p, engines.Config.BaseURL(), c.flags())
			}
			return simulated.Run(ctx, p, demo.Options{API: "http://" + cfg.Listen, PublicURL: engines.Config.BaseURL(), DataDir: dir, Out: os.Stderr})
		},
	})
}

func (c *upCommand) greet(dir string, engines *engine.Engines) {
	fmt.Fprintf(os.Stderr, "pricetide is up; Ctrl-C stops it.\n  %-16s http://%s/v1\n  %-16s %s\n", "API", engines.Config.Listen, "data", dir)
	for _, endpoint := range engines.Endpoints {
		fmt.Fprintf(os.Stderr, "  %-16s %s\n", endpoint.Name, endpoint.Address)
	}
	fmt.Fprintf(os.Stderr, "  %-16s pricetide sql%s \"SHOW TABLES\"\n", "SQL", c.flags())
	if server := engines.Config.ClickHouse; server.AnalystUsername != "" {
		fmt.Fprintf(os.Stderr, "  %-16s user %s, database %s; the password is analyst_password in %s\n",
			"SQL clients", server.AnalystUsername, server.Database, engines.ConfigFile())
	}
}

// flags are what another command needs to find this stack.
func (c *upCommand) flags() string {
	if c.Data == "" {
		return ""
	}
	return fmt.Sprintf(" --data %q", c.Data)
}
