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
	// restartPollInterval is how soon a restarted engine is checked.
	restartPollInterval = 100 * time.Millisecond
	// failurePause follows a failed inspection or notice, before the next try.
	failurePause  = time.Second
	noticeTimeout = 10 * time.Second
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
			opts.gate.verified.Store(generation)
			err = runUntilDamaged(ctx, r, opts)
		}
		if ctx.Err() != nil {
			return nil //nolint:nilerr // Stopping on request is no failure.
		}
		if !r.mayRepair() || !r.isRepairable(ctx, opts.gate, err) {
			return err
		}
		opts.Logger.Warn("the roles stopped for a repair", "cause", err)
	}
}

// isRepairable reports whether the roles failed for a reason that repairing and starting again removes.
func (r *repairer) isRepairable(ctx context.Context, g *gate, failure error) bool {
	if errors.Is(failure, errDamaged) || errors.Is(failure, errUnverified) || !g.isOpen() {
		return true
	}
	damaged, err := r.isDamaged(ctx)
	return damaged || err != nil
}

// runUntilDamaged runs the roles until they fail or the data is found damaged. The port stays bound afterwards.
func runUntilDamaged(ctx context.Context, r *repairer, opts Options) error {
	listener, err := duplicateListener(opts.Listener)
	if err != nil {
		return err
	}
	defer listener.Close()
	opts.Listener = listener

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return Run(ctx, opts) })
	group.Go(func() error { return r.monitorRestarts(ctx, opts.gate) })
	return group.Wait()
}

// monitorRestarts opens the gate after each restart of an engine that lost nothing, and gives errDamaged otherwise.
// It also notifies the admins of the repairs that the engines make to their own files.
func (r *repairer) monitorRestarts(ctx context.Context, g *gate) error {
	for retry.Sleep(ctx, restartPollInterval) == nil {
		generation, answered := r.engines.Generation()
		if !answered {
			continue
		}
		if generation != g.verified.Load() && r.mayRepair() {
			damaged, err := r.isDamaged(ctx)
			if damaged {
				return errDamaged
			}
			if err != nil {
				r.logRetry(err)
				_ = retry.Sleep(ctx, failurePause)
				continue
			}
		}
		g.verified.Store(generation)
		r.notices.collectFileRepairs()
		if !r.notices.isEmpty() {
			r.publishNotices(ctx, g)
		}
	}
	return nil
}

// publishNotices goes through the gate, since a Redis that has just lost its data would list no admins to notify.
func (r *repairer) publishNotices(ctx context.Context, g *gate) {
	ctx, cancel := context.WithTimeout(ctx, noticeTimeout)
	defer cancel()
	err := r.withConnection(ctx, func(ctx context.Context, p *pipeline.Pipeline) error {
		p.Redis().AddHook(g)
		return r.notices.publish(ctx, p)
	})
	if err != nil {
		_ = retry.Sleep(ctx, failurePause) // The repairs are logged, and the next poll tries again.
	}
}

// duplicateListener gives a listener on the same socket, which can be closed without freeing the port.
func duplicateListener(listener net.Listener) (net.Listener, error) {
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
