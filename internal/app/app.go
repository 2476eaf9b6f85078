// Package app wires config to roles and runs them in one process.
package app

import (
	"context"
	"log/slog"
	"net"
	"os"
	"runtime"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"golang.org/x/sync/errgroup"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/view/warehouse"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/stages"
	"github.com/pricetide/pricetide/stages/restore"
)

const (
	migrateTimeout = 30 * time.Second
	// heapFloor is allocated and never touched, so it takes no memory. It makes a small heap be collected
	// less often, where a higher GOGC would also multiply a large one.
	heapFloor = 48 << 20
)

// Options say what a process does.
type Options struct {
	// Config must name every server.
	Config config.Config
	Roles  []stages.Role
	// Listener serves health, metrics and, with that role, the API. It may be nil.
	Listener net.Listener
	// Instance is a name that the process keeps over restarts; it may be empty.
	Instance string
	Logger   *slog.Logger
	// Beside runs with the roles, if set.
	Beside func(context.Context, *pipeline.Pipeline) error

	// gate, if set, stands between the roles and Redis.
	gate *gate
}

// process is what the roles share.
type process struct {
	Options
	pipeline *pipeline.Pipeline
	history  *warehouse.DB
	metrics  *prometheus.Registry
	// channels is nil in a process whose roles send no messages.
	channels *channel.Sender
}

// Run returns when ctx ends and the roles have stopped, or when one of them fails.
func Run(ctx context.Context, opts Options) error {
	defer runtime.KeepAlive(make([]byte, heapFloor))
	pr := &process{Options: opts, metrics: prometheus.NewRegistry()}
	pr.metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	p, disconnect, err := connect.Pipeline(ctx, opts.Config, connect.Process{Instance: opts.Instance, Logger: opts.Logger, Metrics: pr.metrics})
	if err != nil {
		return err
	}
	defer disconnect()
	pr.pipeline = p
	if opts.gate != nil {
		p.Redis().AddHook(opts.gate)
	}
	if err := restore.Check(ctx, p); err != nil {
		return err
	}
	if pr.history, err = pr.openHistory(ctx); err != nil {
		return err
	}
	defer pr.history.Close()
	if pr.has(API) || pr.has(stages.Notify) {
		pr.channels = channel.New(channel.OptionsOf(opts.Config))
		if err := pr.channels.Check(); err != nil {
			return err
		}
	}

	group, ctx := errgroup.WithContext(ctx)
	for _, role := range stages.Roles {
		if pr.has(role) {
			group.Go(func() error { return pr.runStages(ctx, role) })
		}
	}
	if opts.Listener != nil {
		group.Go(func() error { return pr.serve(ctx) })
	}
	if opts.Beside != nil {
		group.Go(func() error { return opts.Beside(ctx, p) })
	}
	return group.Wait()
}

// openHistory migrates before the process says that it is ready, so that the first query
// finds its views. A ClickHouse that is down stops nothing: the history stage keeps trying.
func (pr *process) openHistory(ctx context.Context) (*warehouse.DB, error) {
	opts, err := connect.ClickHouse(pr.Config.ClickHouse)
	if err != nil {
		return nil, err
	}
	db, err := warehouse.Open(opts)
	if err != nil || !pr.has(stages.History) {
		return db, err
	}
	ctx, cancel := context.WithTimeout(ctx, migrateTimeout)
	defer cancel()
	if err := clickhouse.Migrate(ctx, opts); err != nil {
		pr.Logger.WarnContext(ctx, "ClickHouse is not ready; history waits for it", "cause", err)
	}
	return db, nil
}

// NewLogger gives the logger that config describes, on standard error.
func NewLogger(cfg config.Log) *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(cfg.Level)) // Config admits only known levels.
	if cfg.Format == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
}
