// Package stagetest runs pricetide's own stages inside a test.
package stagetest

import (
	"context"
	"testing"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/stages"
)

// Config gives the default settings, but with no waits before a price is confirmed or a watch fires.
func Config() config.Config {
	cfg := config.Default()
	cfg.Guard.ConfirmAfter = 0
	cfg.Guard.FareConfirmAfter = 0
	cfg.Guard.FareBounce = 0
	cfg.Match.MinHistory = 0
	cfg.Notify.Debounce = 0
	cfg.Notify.FailingAfter = 0
	return cfg
}

// Start runs a role under Config, until the test ends or stop is called.
func Start(t testing.TB, p *pipeline.Pipeline, role stages.Role) (stop func()) {
	return StartWith(t, p, role, stages.Options{Config: Config()})
}

// StartWith is Start with options of the test's own.
func StartWith(t testing.TB, p *pipeline.Pipeline, role stages.Role, opts stages.Options) (stop func()) {
	return enginetest.Run(t, func(ctx context.Context) error { return stages.Run(ctx, p, role, opts) })
}
