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
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pricetide/pricetide/internal/patience"
	"github.com/pricetide/pricetide/internal/shop"
)

const (
	polledItems, pushedItems = 16, 48
	startLimit               = 3 * time.Minute
	retryGap                 = 300 * time.Millisecond
)

// Options describe a run.
type Options struct {
	// Binary is the pricetide program under test.
	Binary string
	// Dir is an empty folder for the data and the logs.
	Dir    string
	Seed   uint64
	Faults int
	// Settle is how long the stack has to come to rest after the faults, before the run ends undecided.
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
	pages, webhook := httptest.NewServer(w.countFetches(store)), httptest.NewServer(http.HandlerFunc(w.receive))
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

	loadCtx, abandon := context.WithCancel(ctx)
	finish, swung := make(chan struct{}), make(chan error, 1)
	w.swinging.Store(int32(len(items)))
	go func() { swung <- forEach(items, func(it *item) error { return it.swing(loadCtx, finish) }) }()
	err = s.storm(ctx, w)
	close(finish)
	if err == nil {
		err = s.judge(ctx, w)
	}
	abandon()
	return errors.Join(err, <-swung)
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

// storm injects the faults. Producing and the webhook are flaky until the calm after the last has passed.
func (s *stack) storm(ctx context.Context, w *world) error {
	if err := os.WriteFile(s.stormFile(), nil, 0o600); err != nil {
		return err
	}
	defer os.Remove(s.stormFile())
	w.refusing.Store(true)
	defer w.refusing.Store(false)

	faults := plan(s.opts.Seed, s.opts.Faults, s.targets)
	err := forEach(faults, func(f fault) error {
		if err := patience.Sleep(ctx, f.at); err != nil {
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
	return errors.Join(err, patience.Sleep(ctx, calm))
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
	err := try()
	for err != nil && patience.Sleep(ctx, retryGap) == nil {
		// A try that ctx cut short says less than the one before it.
		if again := try(); again == nil || ctx.Err() == nil {
			err = again
		}
	}
	return err
}
