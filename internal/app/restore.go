package app

import (
	"context"
	"log/slog"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/connect"
	"github.com/pricetide/pricetide/internal/restore"
	"github.com/pricetide/pricetide/internal/rules/guard"
	"github.com/pricetide/pricetide/internal/rules/match"
)

// Restore rebuilds Redis under the rules that config gives the stages.
func Restore(ctx context.Context, cfg config.Config, logger *slog.Logger, force bool) (restore.Report, error) {
	matching, err := matchOptions(cfg)
	if err != nil {
		return restore.Report{}, err
	}
	server, err := connect.ClickHouse(cfg.ClickHouse)
	if err != nil {
		return restore.Report{}, err
	}
	p, disconnect, err := connect.Pipeline(ctx, cfg, connect.Process{Logger: logger})
	if err != nil {
		return restore.Report{}, err
	}
	defer disconnect()
	return restore.Run(ctx, p, restore.Options{
		Guard: guard.Rules{ConfirmAfter: cfg.Guard.ConfirmAfter, FareConfirmAfter: cfg.Guard.FareConfirmAfter, DeepPercent: cfg.Guard.DeepPercent},
		Match: match.Rules(matching), ClickHouse: server, Force: force,
	})
}
