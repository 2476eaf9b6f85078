package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
)

const (
	// startLimit is generous because an engine reads its data before it answers.
	startLimit = 10 * time.Minute
	// missLimit probes fail in a row before a restart. Counting them, not the
	// time, keeps a laptop's sleep from looking like a hang.
	missLimit = 4

	firstBackoff = 100 * time.Millisecond
	lastBackoff  = 10 * time.Second
)

// server says how to run one engine.
type server struct {
	name      Name
	endpoints []Endpoint
	// prepare writes the engine's settings into dir and gives its command line.
	prepare func(ctx context.Context, dir string) ([]string, error)
	ping    func(ctx context.Context) error
	// check, if set, is called often. If it gives errWritesFailed, the engine is restarted.
	check func(ctx context.Context, dir string) error
	// compact, if set, is called often, and shrinks the engine's files when that is due.
	compact func(ctx context.Context, dir string) error
}

// supervisor keeps one engine running.
type supervisor struct {
	server
	folder   folder
	patience time.Duration
	logger   *slog.Logger
	repairs  *repairLog
	pid      atomic.Int64
	// launches counts the children, and answered is the number of the last that has answered.
	launches, answered atomic.Int64
}

func (s *supervisor) dir() string { return s.folder.path(string(s.name)) }

// startOnce runs a child and waits until it answers.
func (s *supervisor) startOnce(ctx context.Context) (*process, error) {
	child, err := s.launch(ctx)
	if err != nil {
		return nil, err
	}
	s.pid.Store(int64(child.cmd.Process.Pid))
	ctx, release := child.within(ctx)
	defer release()
	if err := tryFor(ctx, startLimit, func() error { return s.probe(ctx) }); err != nil {
		child.kill()
		return nil, err
	}
	s.collectCuttings()
	// Without the file only a backup fails, which is no reason to stop an engine on a full disk.
	_ = writeJSON(filepath.Join(s.dir(), pidFile), processID{PID: child.cmd.Process.Pid, Namespace: pidNamespace()})
	s.answered.Store(s.launches.Load())
	return child, nil
}

func (s *supervisor) launch(ctx context.Context) (*process, error) {
	lock, err := s.folder.lockEngine(ctx, s.name)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	for _, endpoint := range s.endpoints {
		if err := tryFor(ctx, releaseGrace, func() error { return checkFree(endpoint.Address) }); err != nil {
			return nil, fmt.Errorf("%w: stop the program that uses the port, or choose another in %s", err, s.folder.path(identityFile))
		}
	}
	if err := s.repairFiles(); err != nil {
		return nil, err
	}
	command, err := s.prepare(ctx, s.dir())
	if err != nil {
		return nil, err
	}
	s.launches.Add(1)
	return spawn(command, s.dir(), lock)
}

func (s *supervisor) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.patience/missLimit)
	defer cancel()
	// The clients back off and log when a port is closed; a plain dial does neither.
	for _, endpoint := range s.endpoints {
		if err := checkListening(ctx, endpoint.Address); err != nil {
			return err
		}
	}
	return s.ping(ctx)
}

func (s *supervisor) checkFiles(ctx context.Context) error {
	if s.check == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.patience/missLimit)
	defer cancel()
	return s.check(ctx, s.dir())
}

// keepAlive replaces the child whenever it fails, and stops it when ctx ends.
func (s *supervisor) keepAlive(ctx context.Context, child *process) {
	for child != nil {
		failure := s.watch(ctx, child)
		if ctx.Err() != nil {
			child.stop()
			return
		}
		s.logger.Warn("restarting an engine", "cause", failure)
		child.kill()
		s.noteIfMissing()
		child = s.restart(ctx)
	}
}

// watch returns when the child has ended, fallen silent, lost its files or failed to write them, or ctx has ended.
func (s *supervisor) watch(ctx context.Context, child *process) error {
	ctx, release := child.within(ctx)
	defer release()
	var upkeepFailed bool
	for misses := 0; ; {
		if err := retry.Sleep(ctx, s.patience/10); err != nil {
			return err
		}
		// An engine goes on writing to files that were deleted, and would lose all that at its next start.
		if _, err := os.Stat(filepath.Join(s.dir(), storages[s.name].dir)); errors.Is(err, fs.ErrNotExist) {
			return errors.New("its files were deleted")
		}
		if err := s.probe(ctx); err != nil {
			misses++
			if misses == missLimit {
				return fmt.Errorf("it stopped answering: %w", err)
			}
			continue
		}
		misses = 0
		err := s.checkFiles(ctx)
		if errors.Is(err, errWritesFailed) {
			return err
		}
		err = errors.Join(err, s.upkeep(ctx))
		if err != nil && !upkeepFailed && ctx.Err() == nil {
			s.logger.Warn("the engine's files could not be checked or trimmed", "cause", err)
		}
		upkeepFailed = err != nil
	}
}

// restart tries until a child answers. It gives nil if ctx ends first.
func (s *supervisor) restart(ctx context.Context) *process {
	for backoff := firstBackoff; retry.Sleep(ctx, backoff) == nil; backoff = min(2*backoff, lastBackoff) {
		child, err := s.start(ctx)
		if err == nil {
			s.logger.Info("the engine is back")
			return child
		}
		if ctx.Err() == nil {
			s.logger.Error("the engine did not restart", "cause", err)
		}
	}
	return nil
}
