// Package fetch is the stage that checks due items at their stores and publishes
// what it finds. Any number of processes may run it and share the work.
package fetch

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/base/quota"
	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/internal/flights/provider"
	"github.com/pricetide/pricetide/internal/shop/feed"
	"github.com/pricetide/pricetide/internal/shop/polite"
	"github.com/pricetide/pricetide/internal/shop/render"
	"github.com/pricetide/pricetide/internal/shop/storerule"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/pipeline"
)

// Options configure the stage. A zero value takes the default.
type Options struct {
	// Rate is the most requests a second to one store, from all processes together. Default 5.
	Rate float64
	// AllowPrivate lets links reach private and loopback addresses.
	AllowPrivate bool
	UserAgent    string
	// Timeout bounds one request. Default 30 s.
	Timeout time.Duration
	// StoreRules names a file or folder of store rules, which add to the shipped ones.
	StoreRules string
	// Browser is Chromium's program, for stores whose rule says to render. By default it is looked for on PATH.
	Browser string
	// Instance is a name that this process keeps over restarts and shares with
	// no other. With one, a restart takes its leases back without waiting.
	Instance string

	// Start is a new item's gap between checks, which then adapts between Floor
	// and Ceiling. Defaults 1 h, 15 min and 24 h.
	Start, Floor, Ceiling time.Duration
	// Hot and Warm cap the gap of items in demand. Defaults 15 min and 2 h.
	Hot, Warm time.Duration
	// DailyChecks is the allowance of requests to all shops together, from which the gaps follow. Default 1,300,000.
	DailyChecks int
	// Lease is how long a check may take before another worker takes it over. Default 5 min.
	Lease time.Duration

	// Providers search for fares. With none, routes are not polled.
	// Only the pricetide command sets it, from its config.
	Providers *provider.Pool
	// Currency is that of the flight watches that name none. Default USD.
	Currency string
	// Routes says how often routes are searched. Ceiling caps its gaps.
	Routes Routes
}

// Routes says how often the routes of each tier are searched. A zero takes the default.
type Routes struct {
	// Hot, Warm, Cool and Cold are the gaps between rounds. Defaults 15 min, 30 min, 2 h and 6 h.
	Hot, Warm, Cool, Cold time.Duration
	// Sample is the most trips that one round searches. Default 62.
	Sample int
	// Zone is that of the airlines' business hours. Default UTC.
	Zone *time.Location
}

// shutdownGrace bounds each step of stopping, should a server not answer.
const shutdownGrace = 3 * time.Second

// Run checks items until ctx ends. It then publishes the checks that finished,
// hands the others back and returns nil. Servers that do not answer are waited for.
func Run(ctx context.Context, p *pipeline.Pipeline, opts Options) error {
	if min(opts.Timeout, opts.Start, opts.Floor, opts.Ceiling, opts.Hot, opts.Warm, opts.Lease) < 0 || opts.Rate < 0 || opts.DailyChecks < 0 {
		return errors.New("fetch: a rate or duration is negative: use a positive one, or zero for the default")
	}
	storeRules, err := storerule.Load(opts.StoreRules)
	if err != nil {
		return err
	}
	requests := polite.Options{
		Redis: p.Redis(), Rate: opts.Rate, Timeout: opts.Timeout,
		AllowPrivate: opts.AllowPrivate, UserAgent: opts.UserAgent,
	}
	pages := newPageChecker(requests, storeRules)
	pages.browser = render.New(pages.client, opts.Browser)
	defer pages.browser.Close()
	newWorker(p, opts, pages).run(ctx)
	return nil
}

func newWorker(p *pipeline.Pipeline, opts Options, pages *pageChecker) *worker {
	rules := polling.Rules{
		Start: opts.Start, Floor: opts.Floor, Ceiling: opts.Ceiling, Hot: opts.Hot, Warm: opts.Warm, Lease: opts.Lease,
		Rate: opts.Rate, DailyChecks: opts.DailyChecks,
	}.Resolved()
	w := &worker{
		name:     cmp.Or(opts.Instance, rand.Text()),
		lease:    rules.Lease,
		client:   pages.client,
		pipeline: p,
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
	products := &recaller{next: feeds.check, pipeline: p, catalog: w.catalog}
	fares := &fareChecker{
		product: products.check, providers: opts.Providers, catalog: w.catalog,
		rules: polling.RouteRules(opts.Routes).Resolved(rules.Ceiling), currency: cmp.Or(opts.Currency, "USD"),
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
