package main

import (
	"context"
	"fmt"

	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
)

type backupCommand struct {
	stackFlags

	File string `arg:"" help:"The .tar.gz to write. It holds passwords and channel secrets."`
}

func (c *backupCommand) Run(ctx context.Context) error {
	cfg, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	if engine.NamesServer(cfg) {
		return engine.ErrNotEmbedded
	}
	dir, err := c.dataDir()
	if err != nil {
		return err
	}
	if err := engine.Backup(ctx, dir, c.File); err != nil {
		return err
	}
	const howToOpen = "To open it, unpack it into an empty folder and run `pricetide up --data` there."
	_, err = fmt.Printf("Wrote %s. %s\n", c.File, howToOpen)
	return err
}
