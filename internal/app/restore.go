package app

import (
	"context"
	"log/slog"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/connect"
	"github.com/pricetide/pricetide/internal/restore"
	"github.com/pricetide/pricetide/internal/rules/configured"
)

// Restore rebuilds Redis under the rules that config gives the stages.
func Restore(ctx context.Context, cfg config.Config, logger *slog.Logger, force bool) (restore.Report, error) {
	server, err := connect.ClickHouse(cfg.ClickHouse)
	if err != nil {
		return restore.Report{}, err
	}
	p, disconnect, err := connect.Pipeline(ctx, cfg, connect.Process{Logger: logger})
	if err != nil {
		return restore.Report{}, err
	}
	defer disconnect()
	return restore.Run(ctx, p, restore.Options{Guard: configured.Guard(cfg), Match: configured.Match(cfg), ClickHouse: server, Force: force})
}
