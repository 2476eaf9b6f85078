// Package chaos kills, pauses, starves and damages a stack of its own under load, and then compares
// what users received and what ClickHouse holds with what the simulated shops and airlines did.
package chaos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/base/retry"
)

const (
	// stepTimeout bounds every wait for the stack before the faults have ended.
	stepTimeout = 3 * time.Minute
	retryGap    = 300 * time.Millisecond
	// maxEnginePause is shorter than the time after which a supervisor replaces an engine that does not answer.
	maxEnginePause = 15 * time.Second
)

// Options describe a run.
type Options struct {
	// Binary is the pricetide program under test.
	Binary string
	// Dir is an empty folder for the data, the logs and the evidence of a failure.
	Dir    string
	Seed   uint64
	Faults int
	// Damage is "all", "none", or the kinds of damage to do, in order and with commas between them.
	Damage string
	// Settle is how long the stack has to come to rest after the faults, before the run ends undecided.
	Settle time.Duration
	// Volumes mounts a size-capped tmpfs for each embedded engine. It needs a private mount namespace.
	Volumes bool
	// Kafka puts three Apache Kafka brokers in the place of the embedded one.
	Kafka bool
	Out   io.Writer
}

func (o Options) say(format string, args ...any) {
	fmt.Fprintln(o.Out, time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...))
}

// run holds the stack under test, the simulated world around it, and the judge that compares the two.
type run struct {
	Options
	stack *stack
	world *world
	judge *judge
}

// Run fails if the stack broke a promise. The program must serve engine.ChildCommand.
func Run(ctx context.Context, opts Options) error {
	damages, err := planDamage(opts)
	if err != nil {
		return err
	}
	r := &run{Options: opts, stack: &stack{Options: opts}}
	r.world, err = openWorld(ctx, opts.Seed)
	if err != nil {
		return err
	}
	defer r.world.close()

	ctx, stop := context.WithCancel(ctx)
	defer r.stack.close()
	defer stop()
	if err := r.stack.start(ctx, r.world.config()); err != nil {
		return err
	}
	r.judge, err = newJudge(r.stack.config, r.world)
	if err != nil {
		return err
	}
	defer r.judge.close()

	err = r.execute(ctx, damages)
	if err != nil && ctx.Err() == nil {
		return errors.Join(err, r.saveEvidence(ctx))
	}
	return err
}

// execute runs the load through the faults, and then waits for the verdict.
func (r *run) execute(ctx context.Context, damages []damage) error {
	items := newItems(r.world, r.Seed)
	if err := r.prepare(ctx, items); err != nil {
		return fmt.Errorf("before the faults: %w", err)
	}

	var load errgroup.Group
	defer load.Wait() //nolint:errcheck // An item fails only by being stuck, which the verdict reports.
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	finish := make(chan struct{})
	r.world.cycling.Store(int32(len(items)))
	for _, it := range items {
		load.Go(func() error { return it.cycle(ctx, finish) })
	}
	load.Go(func() error { return r.judge.trackUnknownEmails(ctx) })

	err := r.storm(ctx, damages)
	close(finish)
	if err != nil {
		return err
	}
	err = r.judge.verdict(ctx, r.Settle)
	r.say("checked %s", r.judge.last.summary())
	return err
}

// prepare creates the first watches while ClickHouse is paused, and waits for each item's first price.
func (r *run) prepare(ctx context.Context, items []*item) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if err := r.world.addUsers(ctx, r.stack); err != nil {
		return err
	}
	err := r.stack.engine(engine.ClickHouse).whilePaused(ctx, func() error {
		ctx, cancel := context.WithTimeout(ctx, maxEnginePause)
		defer cancel()
		return forEach(items, func(it *item) error { return it.start(ctx) })
	})
	if err != nil {
		return fmt.Errorf("creating watches while ClickHouse is down: %w", err)
	}
	r.say("%d watches created while ClickHouse was down", len(items))
	return forEach(items, func(it *item) error { return it.confirm(ctx) })
}

// forEach calls do for all values at once, waits for every call, and gives the first error.
func forEach[T any](values []T, do func(T) error) error {
	var group errgroup.Group
	for _, value := range values {
		group.Go(func() error { return do(value) })
	}
	return group.Wait()
}

// retryUntilOK tries until it succeeds or ctx ends, and then gives the last failure.
func retryUntilOK(ctx context.Context, try func() error) error {
	err := try()
	for err != nil && retry.Sleep(ctx, retryGap) == nil {
		// If ctx cuts a try short, the error of the try before it is the more useful one.
		if again := try(); again == nil || ctx.Err() == nil {
			err = again
		}
	}
	return err
}
