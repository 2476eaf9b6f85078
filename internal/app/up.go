package app

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/pipeline"
)

const (
	// restartPoll is how soon a restarted engine is checked.
	restartPoll = 100 * time.Millisecond
	tellTimeout = 10 * time.Second
)

var errDamaged = errors.New("an engine came back without some of its data")

// Up is Run on embedded engines. It repairs their data before the roles start,
// and stops the roles to do so again whenever an engine has lost some.
func Up(ctx context.Context, engines *engine.Engines, opts Options) error {
	r := newRepairer(engines, opts.Logger)
	opts.gate = &gate{engines: engines}
	for {
		generation, _ := engines.Generation()
		err := r.repair(ctx)
		if err == nil {
			opts.gate.checked.Store(generation)
			err = runWatched(ctx, r, opts)
		}
		if ctx.Err() != nil {
			return nil //nolint:nilerr // It was told to stop.
		}
		if !r.mayRepair() || !r.canCure(ctx, opts.gate, err) {
			return err
		}
		opts.Logger.Warn("the roles stopped for a repair", "cause", err)
	}
}

// canCure reports whether the roles failed for a reason that repairing and starting again removes.
func (r *repairer) canCure(ctx context.Context, g *gate, failure error) bool {
	if errors.Is(failure, errDamaged) || errors.Is(failure, errUnchecked) || !g.isOpen() {
		return true
	}
	damaged, err := r.isDamaged(ctx)
	return damaged || err != nil
}

// runWatched runs the roles until they fail or the data is found damaged. The port stays bound afterwards.
func runWatched(ctx context.Context, r *repairer, opts Options) error {
	listener, err := duplicate(opts.Listener)
	if err != nil {
		return err
	}
	defer listener.Close()
	opts.Listener = listener

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return Run(ctx, opts) })
	group.Go(func() error { return r.watch(ctx, opts.gate) })
	return group.Wait()
}

// watch opens the gate after each restart that lost nothing, and passes on the engines' own repairs.
func (r *repairer) watch(ctx context.Context, g *gate) error {
	for retry.Sleep(ctx, restartPoll) == nil {
		generation, answered := r.engines.Generation()
		if !answered {
			continue
		}
		if generation != g.checked.Load() && r.mayRepair() {
			damaged, err := r.isDamaged(ctx)
			if damaged {
				return errDamaged
			}
			if err != nil {
				r.logger.Warn("checking the data failed and will be tried again", "cause", err)
				_ = retry.Sleep(ctx, time.Second)
				continue
			}
		}
		g.checked.Store(generation)
		if r.hasNews() {
			r.tellThrough(ctx, g)
		}
	}
	return nil
}

// tellThrough uses the gate, since a Redis that has just lost its data knows no admins to tell.
func (r *repairer) tellThrough(ctx context.Context, g *gate) {
	ctx, cancel := context.WithTimeout(ctx, tellTimeout)
	defer cancel()
	err := r.connected(ctx, func(ctx context.Context, p *pipeline.Pipeline) error {
		p.Redis().AddHook(g)
		return r.tell(ctx, p)
	})
	if err != nil {
		_ = retry.Sleep(ctx, time.Second) // The log has the news, and the next turn tries again.
	}
}

// duplicate gives a listener on the same socket, which can be closed without freeing the port.
func duplicate(listener net.Listener) (net.Listener, error) {
	socket, isTCP := listener.(*net.TCPListener)
	if !isTCP {
		return nil, fmt.Errorf("cannot share a %T", listener)
	}
	file, err := socket.File()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FileListener(file)
}
