package main

import (
	"cmp"
	"context"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/pipeline"
)

// stackFlags say where the stack is.
type stackFlags struct {
	Data   string `env:"PRICETIDE_DATA" placeholder:"DIR" help:"Data folder (default: pricetide in your user data folder)."`
	Config string `env:"PRICETIDE_CONFIG" placeholder:"FILE" help:"YAML config file."`
}

func (f *stackFlags) dataDir() (string, error) {
	if f.Data != "" {
		return f.Data, nil
	}
	return engine.DefaultDir()
}

// load gives a config that names every server. Those that the config file and
// the environment leave out come from the stack that runs in the data folder,
// and with no file, so does everything else.
func (f *stackFlags) load() (config.Config, error) {
	cfg, err := config.Load(f.Config)
	if err != nil || cfg.NamesEveryServer() {
		return cfg, err
	}
	dir, err := f.dataDir()
	if err != nil {
		return cfg, err
	}
	running, err := engine.Find(dir)
	if err != nil || f.Config == "" {
		return running, err
	}
	cfg.BorrowServers(running)
	cfg.PublicURL = cmp.Or(cfg.PublicURL, running.PublicURL)
	return cfg, nil
}

// connect reaches the stack that load names.
func (f *stackFlags) connect(ctx context.Context) (cfg config.Config, p *pipeline.Pipeline, disconnect func(), err error) {
	if cfg, err = f.load(); err == nil {
		p, disconnect, err = connect.Pipeline(ctx, cfg, connect.Process{})
	}
	return cfg, p, disconnect, err
}
