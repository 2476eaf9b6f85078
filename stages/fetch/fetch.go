// Package fetch is the stage that checks due items at their stores and publishes
// what it finds. Any number of processes may run it and share the work.
package fetch

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/base/quota"
	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/flights/provider"
	"github.com/pricetide/pricetide/internal/shop/feed"
	"github.com/pricetide/pricetide/internal/shop/polite"
	"github.com/pricetide/pricetide/internal/shop/render"
	"github.com/pricetide/pricetide/internal/shop/storerule"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/pipeline"
)

// Options are what the stage runs with.
type Options struct {
	// Config gives the settings under fetch, polling and flights.
	Config config.Config
	// Instance is a name that this process keeps over restarts and shares with
	// no other. With one, a restart takes its leases back without waiting.
	Instance string
	// Latest reads the other stages' tables.
	Latest latest.View
}

// shutdownGrace bounds each step of stopping, should a server not answer.
const shutdownGrace = 3 * time.Second

// Run checks items until ctx ends. It then publishes the checks that finished,
// hands the others back and returns nil. Servers that do not answer are waited for.
func Run(ctx context.Context, p *pipeline.Pipeline, opts Options) error {
	cfg := opts.Config.Fetch
	storeRules, err := storerule.Load(cfg.StoreRules)
	if err != nil {
		return err
	}
	routes, err := polling.NewRouteRules(opts.Config.Polling)
	if err != nil {
		return err
	}
	requests := polite.Options{
		Redis:        p.Redis(),
		Rate:         cfg.Rate,
		Timeout:      cfg.Timeout,
		AllowPrivate: cfg.AllowPrivate,
		UserAgent:    cfg.UserAgent,
	}
	pages := newPageChecker(requests, storeRules)
	pages.browser = render.New(pages.client, cfg.Browser)
	defer pages.browser.Close()
	newWorker(p, opts, routes, pages).run(ctx)
	return nil
}

func newWorker(p *pipeline.Pipeline, opts Options, routes polling.RouteRules, pages *pageChecker) *worker {
	rules := polling.New(opts.Config)
	flights := opts.Config.Flights
	// Under gaps of seconds, every round of searches would be answered from the cache.
	flights.CacheFor = min(flights.CacheFor, rules.Ceiling/4)
	w := &worker{
		name:     cmp.Or(opts.Instance, rand.Text()),
		lease:    rules.Lease,
		client:   pages.client,
		pipeline: p,
		latest:   opts.Latest,
		schedule: schedule.New(p.Redis(), rules),
		catalog:  catalog.New(p.Redis()),
		logger:   p.Logger().With("stage", "fetch"),
		metrics:  newMetrics(p.Metrics()),
		slots:    newSlots(),
		finished: make(chan finished, recordBatch),
		planner:  planner{rules: rules, checked: map[string]bool{}},
	}
	p.Metrics().MustRegister(overdue{w.schedule, w.logger})
	feeds := &feedChecker{
		page: pages.check, client: pages.client, rules: pages.rules, polling: rules, schedule: w.schedule,
		shelf: feed.Shelf{Redis: p.Redis()}, logger: w.logger, readings: quota.NewShares(maxDiscoveredReadings),
	}
	products := &recaller{next: feeds.check, latest: opts.Latest, catalog: w.catalog}
	fares := &fareChecker{
		product: products.check, providers: provider.New(p, flights), catalog: w.catalog,
		rules: routes, currency: flights.Currency,
	}
	w.check = fares.check
	return w
}

// worker is one process's share of the stage.
type worker struct {
	name     string
	lease    time.Duration
	check    checkFunc
	client   *polite.Client
	pipeline *pipeline.Pipeline
	latest   latest.View
	schedule *schedule.Schedule
	catalog  *catalog.Catalog
	logger   *slog.Logger
	metrics  *metrics
	slots    *slots
	finished chan finished
	planner  planner
}

func (w *worker) run(ctx context.Context) {
	releaseOwned := func(ctx context.Context) error { return w.schedule.ReleaseOwned(ctx, w.name) }
	if !w.persist(ctx, releaseOwned) {
		return
	}

	recordCtx, stopRecording := context.WithCancel(context.WithoutCancel(ctx))
	defer stopRecording()
	var recorder sync.WaitGroup
	recorder.Go(func() { w.record(recordCtx) })

	var upkeep sync.WaitGroup
	upkeep.Go(func() { w.watchClock(ctx) })
	upkeep.Go(func() { w.upgradeSchedule(ctx) })
	w.dispatch(ctx)
	upkeep.Wait()

	close(w.finished)
	defer time.AfterFunc(shutdownGrace, stopRecording).Stop()
	recorder.Wait()

	releaseCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if err := releaseOwned(releaseCtx); err != nil {
		w.logger.Warn("unfinished checks will wait for their leases to run out", "cause", err)
	}
}

// persist tries until it succeeds or ctx ends, and reports whether it succeeded.
func (w *worker) persist(ctx context.Context, try func(context.Context) error) bool {
	return retry.Persist(ctx, try, func(err error, isNew bool) {
		w.metrics.retries.Inc()
		if isNew {
			w.logger.Warn("a step failed and will be retried", "cause", err)
		}
	}) == nil
}
