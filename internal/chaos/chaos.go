// Package chaos kills, pauses and starves a stack of its own under load, and then compares
// what users received and what ClickHouse holds with what the simulated shops did.
package chaos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"golang.org/x/sync/errgroup"

	"github.com/pricetide/pricetide/internal/connect"
	"github.com/pricetide/pricetide/internal/shop"
)

const (
	polledItems, pushedItems = 16, 48
	startLimit               = 3 * time.Minute
	retryGap                 = 300 * time.Millisecond
	cleanLooks, lookGap      = 4, 2 * time.Second
	shownViolations          = 20
)

// Options describe a run.
type Options struct {
	// Binary is the pricetide program under test.
	Binary string
	// Dir is an empty folder for the data and the logs.
	Dir    string
	Seed   uint64
	Faults int
	// Settle is how long the stack has after the last fault, first to deliver and then to write history.
	Settle time.Duration
	// Volumes mounts a size-capped tmpfs for each embedded engine. It needs a private mount namespace.
	Volumes bool
	// Kafka puts three Apache Kafka brokers in the place of the embedded one.
	Kafka bool
	Out   io.Writer
}

// Run fails if the stack broke a promise. The program must serve engine.ChildCommand.
func Run(ctx context.Context, opts Options) error {
	s, w := &stack{opts: opts}, newWorld(opts.Seed)
	log, err := s.log("engines")
	if err != nil {
		return err
	}
	defer log.Close()
	ctx, stop := context.WithCancel(ctx)
	defer s.running.Wait()
	defer stop()
	cfg := hastyConfig()
	if opts.Kafka {
		if err := s.startKafka(ctx, &cfg.Kafka); err != nil {
			return err
		}
	}
	if err := s.startEngines(ctx, cfg, log); err != nil {
		return err
	}
	defer s.engines.Close()
	if err := s.startRoles(ctx); err != nil {
		return err
	}

	store := &shop.Shop{}
	pages, webhook := httptest.NewServer(store), httptest.NewServer(http.HandlerFunc(w.receive))
	defer pages.Close()
	defer webhook.Close()
	items := make([]*item, polledItems+pushedItems)
	for i := range items {
		it := &item{world: w, dice: rand.New(rand.NewPCG(opts.Seed, uint64(i+2))), sku: fmt.Sprint("item-", i), base: cents(50_000 + 1_700*i)}
		if i < polledItems {
			it.shop, it.url = store, pages.URL+"/"+it.sku
		}
		items[i] = it
	}
	if err := s.open(ctx, w, webhook.URL, items); err != nil {
		return fmt.Errorf("before the faults: %w", err)
	}
	stalled := s.storm(ctx, items)
	return errors.Join(s.judge(ctx, w), stalled)
}

// open creates the first watches while ClickHouse is paused, and waits for each item's first price.
func (s *stack) open(ctx context.Context, w *world, webhook string, items []*item) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	if err := w.addUsers(ctx, s, webhook); err != nil {
		return err
	}
	err := s.clickHouse.whilePaused(ctx, func() error {
		// Any longer, and its supervisor would replace it.
		ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
		defer cancel()
		return forEach(items, func(it *item) error { return it.start(ctx) })
	})
	if err != nil {
		return fmt.Errorf("creating watches while ClickHouse is down: %w", err)
	}
	s.say("%d watches created while ClickHouse was down", len(items))
	return forEach(items, func(it *item) error { return it.confirm(ctx) })
}

// storm keeps the items moving through all the faults, and lets each finish its round.
func (s *stack) storm(ctx context.Context, items []*item) error {
	faults := plan(s.opts.Seed, s.opts.Faults, s.targets)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done, swung := make(chan struct{}), make(chan error, 1)
	go func() { swung <- forEach(items, func(it *item) error { return it.swing(ctx, done) }) }()

	err := forEach(faults, func(f fault) error {
		if err := sleep(ctx, f.at); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, startLimit)
		defer cancel()
		s.say("%s %s", f.kind, f.target.name)
		if err := f.inject(ctx); err != nil {
			return fmt.Errorf("%s %s: %w", f.kind, f.target.name, err)
		}
		return nil
	})
	counts := map[kind]int{}
	for _, f := range faults {
		counts[f.kind]++
	}
	s.say("faults: %d kills, %d pauses, %d clean exits, %d full volumes", counts[kill], counts[pause], counts[leave], counts[fill])
	close(done)
	defer time.AfterFunc(s.opts.Settle, cancel).Stop()
	return errors.Join(err, <-swung)
}

// judge gives history time to catch up, and reports what is still wrong then.
func (s *stack) judge(ctx context.Context, w *world) error {
	analyst, err := connect.Analyst(s.engines.Config.ClickHouse)
	if err != nil {
		return err
	}
	db := chgo.OpenDB(analyst)
	defer db.Close()
	deadline := time.Now().Add(s.opts.Settle)
	// One clean look is not enough: a second notification may still be on its way.
	for clean := 0; ; {
		got, err := w.gather(ctx, db)
		violations := check(w.truth, got)
		if clean++; err != nil || len(violations) > 0 {
			clean = 0
		}
		switch late := time.Now().After(deadline); {
		case clean == 0 && late && err != nil:
			return err
		case clean == 0 && late:
			s.summarize(w.truth, got)
			return fmt.Errorf("%d violations, among them:\n%s", len(violations), strings.Join(violations[:min(len(violations), shownViolations)], "\n"))
		case clean == cleanLooks:
			s.summarize(w.truth, got)
			return nil
		}
		if err := sleep(ctx, lookGap); err != nil {
			return err
		}
	}
}

func (s *stack) summarize(want truth, got evidence) {
	changes, ids := 0, map[string]bool{}
	for _, prices := range want.prices {
		changes += len(prices)
	}
	for _, r := range got.receipts {
		ids[r.id] = true
	}
	s.say("checked %d watches, %d changes, %d rollups, %d notifications and %d repeats",
		len(want.owed), changes, len(want.prices), len(ids), len(got.receipts)-len(ids))
}

func (s *stack) say(format string, args ...any) {
	fmt.Fprintln(s.opts.Out, time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...))
}

// forEach runs them all at once and to their end, and gives the first error.
func forEach[T any](values []T, do func(T) error) error {
	var group errgroup.Group
	for _, value := range values {
		group.Go(func() error { return do(value) })
	}
	return group.Wait()
}

// until tries until it succeeds or ctx ends, and then gives the last failure.
func until(ctx context.Context, try func() error) error {
	for {
		if err := try(); err == nil || sleep(ctx, retryGap) != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
