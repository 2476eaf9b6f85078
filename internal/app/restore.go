package app

import (
	"context"
	"log/slog"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/stages/restore"
)

// Restore rebuilds Redis under the rules that cfg gives the stages.
// It refuses a Redis that still holds state, unless force is set.
func Restore(ctx context.Context, cfg config.Config, logger *slog.Logger, force bool) (restore.Report, error) {
	p, disconnect, err := connect.Pipeline(ctx, cfg, connect.Process{Logger: logger})
	if err != nil {
		return restore.Report{}, err
	}
	defer disconnect()
	return restoreRedis(ctx, p, cfg, force)
}

func restoreRedis(ctx context.Context, p *pipeline.Pipeline, cfg config.Config, force bool) (restore.Report, error) {
	server, err := connect.ClickHouse(cfg.ClickHouse)
	if err != nil {
		return restore.Report{}, err
	}
	// ClickHouse may have been lost too.
	if err := clickhouse.Migrate(ctx, server); err != nil {
		return restore.Report{}, err
	}
	opts := restore.Options{Config: cfg, ClickHouse: server, Force: force}
	return restore.Run(ctx, p, opts)
}

// Republish writes to the topics, from Redis, the records that they have lost.
// It describes what it wrote, or gives an empty string if nothing was lost.
func Republish(ctx context.Context, cfg config.Config, logger *slog.Logger) (string, error) {
	p, disconnect, err := connect.Pipeline(ctx, cfg, connect.Process{Logger: logger})
	if err != nil {
		return "", err
	}
	defer disconnect()
	damage, err := restore.Inspect(ctx, p)
	if err != nil {
		return "", err
	}
	return damage.MendTopics(ctx, p)
}
