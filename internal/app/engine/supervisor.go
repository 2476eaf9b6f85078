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
	// maxFailedProbes is how many probes must fail in a row before a restart. Counting
	// probes, not time, keeps a laptop's sleep from looking like a hang.
	maxFailedProbes = 4
	// probesPerSilenceLimit sets how often a healthy engine is probed.
	probesPerSilenceLimit = 10
	// restartPause keeps an engine that ends as soon as it has answered from restarting in a tight loop.
	restartPause = 100 * time.Millisecond
)

// server says how to run one engine.
type server struct {
	name      Name
	endpoints []Endpoint
	// prepare writes the engine's settings into dir and returns its command line.
	prepare func(ctx context.Context, dir string) ([]string, error)
	ping    func(ctx context.Context) error
	// verifyWrites, if set, is called after each probe. If it returns errWritesFailed, the engine is restarted.
	verifyWrites func(ctx context.Context, dir string) error
	// compact, if set, is called after each probe, and shrinks the engine's files when that is due.
	compact func(ctx context.Context, dir string) error
}

// supervisor keeps one engine running.
type supervisor struct {
	server
	folder       folder
	silenceLimit time.Duration
	logger       *slog.Logger
	repairs      *repairLog
	pid          atomic.Int64
	// launches counts the children that have been started.
	launches atomic.Int64
	// lastAnswered is what launches was when a new child last answered.
	lastAnswered atomic.Int64
}

func (s *supervisor) dir() string { return s.folder.engineDir(s.name) }

// startOnce runs a child and waits until it answers.
func (s *supervisor) startOnce(ctx context.Context) (*process, error) {
	child, err := s.launch(ctx)
	if err != nil {
		return nil, err
	}
	s.pid.Store(int64(child.cmd.Process.Pid))
	ctx, release := child.within(ctx)
	defer release()
	if err := retryWithin(ctx, startLimit, func() error { return s.probe(ctx) }); err != nil {
		child.kill()
		return nil, err
	}
	s.reportSelfRepair()
	id := processID{PID: child.cmd.Process.Pid, Namespace: pidNamespace()}
	// Only a backup needs this file, so failing to write it, as on a full disk, must not stop the engine.
	_ = writeJSON(filepath.Join(s.dir(), pidFile), id)
	s.lastAnswered.Store(s.launches.Load())
	return child, nil
}

// launch prepares the engine's folder and starts a child, without waiting for it to answer.
func (s *supervisor) launch(ctx context.Context) (*process, error) {
	lock, err := s.folder.lockEngine(ctx, s.name)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	for _, endpoint := range s.endpoints {
		if err := awaitFree(ctx, endpoint.Address); err != nil {
			const advice = "stop the program that uses the port, or choose another in"
			return nil, fmt.Errorf("%w: %s %s", err, advice, s.folder.path(identityFile))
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

func (s *supervisor) probeTimeout() time.Duration { return s.silenceLimit / maxFailedProbes }

// probe returns an error unless the engine answers in time.
func (s *supervisor) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.probeTimeout())
	defer cancel()
	// The clients back off and log when a port is closed; a plain dial does neither.
	for _, endpoint := range s.endpoints {
		if err := checkListening(ctx, endpoint.Address); err != nil {
			return err
		}
	}
	return s.ping(ctx)
}

func (s *supervisor) verifyFiles(ctx context.Context) error {
	if s.verifyWrites == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.probeTimeout())
	defer cancel()
	return s.verifyWrites(ctx, s.dir())
}

// keepAlive replaces the child whenever it fails, and stops it when ctx ends.
func (s *supervisor) keepAlive(ctx context.Context, child *process) {
	for child != nil {
		failure := s.monitor(ctx, child)
		if ctx.Err() != nil {
			child.stop()
			return
		}
		s.logger.Warn("restarting an engine", "cause", failure)
		child.kill()
		s.reportMissingData()
		child = s.restart(ctx)
	}
}

// monitor blocks until the child must be replaced or ctx ends, and returns the cause. A child must be
// replaced when it has ended, stopped answering, lost its files or failed to write them.
func (s *supervisor) monitor(ctx context.Context, child *process) error {
	ctx, release := child.within(ctx)
	defer release()
	failedProbes := 0
	hasWarned := false
	for {
		if err := retry.Sleep(ctx, s.silenceLimit/probesPerSilenceLimit); err != nil {
			return err
		}
		// An engine goes on writing to files that were deleted, and would lose all that at its next start.
		if _, err := os.Stat(s.folder.dataDir(s.name)); errors.Is(err, fs.ErrNotExist) {
			return errors.New("its files were deleted")
		}
		if err := s.probe(ctx); err != nil {
			failedProbes++
			if failedProbes == maxFailedProbes {
				return fmt.Errorf("it stopped answering: %w", err)
			}
			continue
		}
		failedProbes = 0
		err := s.verifyFiles(ctx)
		if errors.Is(err, errWritesFailed) {
			return err
		}
		err = errors.Join(err, s.upkeep(ctx))
		if err != nil && !hasWarned && ctx.Err() == nil {
			s.logger.Warn("the engine's files could not be checked or trimmed", "cause", err)
		}
		hasWarned = err != nil
	}
}

// restart tries until a child answers. It returns nil if ctx ends first.
func (s *supervisor) restart(ctx context.Context) *process {
	if retry.Sleep(ctx, restartPause) != nil {
		return nil
	}
	var child *process
	start := func(ctx context.Context) (err error) {
		child, err = s.start(ctx)
		return err
	}
	logFailure := func(err error, _ bool) { s.logger.Error("the engine did not restart", "cause", err) }
	if retry.Persist(ctx, start, logFailure) != nil {
		return nil
	}
	s.logger.Info("the engine is back")
	return child
}
