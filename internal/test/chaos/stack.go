package chaos

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pricetide/pricetide/internal/app"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest/cluster"
)

const (
	volumeMiB    = 256
	kafkaBrokers = 3
	engineWeight = 2
)

// stack is the engines and two processes of every role. Its methods must not be called concurrently.
type stack struct {
	Options
	// startConfig is what the engines are started with. config also has their addresses.
	startConfig, config config.Config
	targets             []*target
	// lifetime ends with the run.
	lifetime context.Context //nolint:containedctx // Processes outlive the step that starts them again.

	embedded []engine.Name
	engines  *engine.Engines
	kafka    sync.WaitGroup
	workers  workers
	logs     []*os.File
	logger   *slog.Logger
}

// start keeps everything running until ctx ends.
func (s *stack) start(ctx context.Context, cfg config.Config) error {
	s.lifetime = ctx
	s.startConfig = cfg
	log, err := s.createLog("engines")
	if err != nil {
		return err
	}
	s.logger = slog.New(slog.NewTextHandler(log, nil))
	s.embedded = []engine.Name{engine.Redis, engine.ClickHouse}
	if s.Kafka {
		err = s.startKafka(ctx)
	} else {
		s.embedded = append(s.embedded, engine.Broker)
	}
	if err != nil {
		return err
	}
	for _, name := range s.embedded {
		if err := s.addEngine(ctx, name); err != nil {
			return err
		}
	}
	if err := s.addWorkers(); err != nil {
		return err
	}
	if err := s.powerOn(ctx, s.repair); err != nil {
		return err
	}
	s.config = s.engines.Config
	return nil
}

// close waits for the processes to end, which the end of start's context brings about.
func (s *stack) close() {
	_ = s.powerOff() // The verdict is in.
	s.kafka.Wait()
	for _, log := range s.logs {
		_ = log.Close() // As above.
	}
}

// powerOn does what `pricetide up` does, with the roles in processes of their own.
func (s *stack) powerOn(ctx context.Context, repair func(context.Context) error) (err error) {
	opts := engine.Options{Dir: s.dataDir(), Config: s.startConfig, Progress: s.Out, Logger: s.logger}
	s.engines, err = engine.Start(ctx, opts)
	if err != nil {
		return err
	}
	if err := repair(ctx); err != nil {
		return fmt.Errorf("repairing: %w", err)
	}
	s.workers.start(s.lifetime)
	return nil
}

func (s *stack) repair(ctx context.Context) error { return app.Repair(ctx, s.engines, s.logger) }

// restoreManually does what `pricetide restore --force` does, since `up` rebuilds nothing from a named broker.
// It tries again because a broker may still be starting.
func (s *stack) restoreManually(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	return retryUntilOK(ctx, func() error {
		const force = true
		_, err := app.Restore(ctx, s.engines.Config, s.logger, force)
		return err
	})
}

// powerOff kills every role and embedded engine.
func (s *stack) powerOff() error {
	if s.engines == nil {
		return nil
	}
	s.workers.kill()
	for _, name := range s.embedded {
		if process := findProcess(s.engines.PID(name)); process != nil {
			_ = process.Kill() // It may have ended already.
		}
	}
	err := s.engines.Close()
	s.engines = nil
	return err
}

// whileDown cuts the power, and brings it back after do.
func (s *stack) whileDown(ctx context.Context, do func() error) error {
	if err := errors.Join(s.powerOff(), do()); err != nil {
		return err
	}
	if s.Kafka {
		return s.powerOn(ctx, s.restoreManually)
	}
	return s.powerOn(ctx, s.repair)
}

func (s *stack) dataDir() string { return filepath.Join(s.Dir, "data") }

func (s *stack) engineDir(name engine.Name) string { return filepath.Join(s.dataDir(), string(name)) }

func (s *stack) stormFile() string { return filepath.Join(s.Dir, "storm") }

func (s *stack) engine(name engine.Name) *target {
	return s.targets[slices.IndexFunc(s.targets, func(t *target) bool { return t.name == string(name) })]
}

func (s *stack) createLog(name string) (*os.File, error) {
	log, err := os.Create(filepath.Join(s.Dir, name+".log"))
	if err == nil {
		s.logs = append(s.logs, log)
	}
	return log, err
}

func (s *stack) addEngine(ctx context.Context, name engine.Name) error {
	t := &target{name: string(name), weight: engineWeight}
	t.process = func() *os.Process { return findProcess(s.engines.PID(name)) }
	s.targets = append(s.targets, t)
	if !s.Volumes {
		return nil
	}
	t.volume = s.engineDir(name)
	return mountVolume(ctx, t.volume)
}

// startKafka keeps the brokers running until ctx ends.
func (s *stack) startKafka(ctx context.Context) error {
	brokers, err := cluster.Kafka(ctx, s.Dir, kafkaBrokers)
	if err != nil {
		return err
	}
	s.startConfig.Kafka.Brokers = brokers.Addresses()
	for i, broker := range brokers {
		var latest atomic.Pointer[os.Process]
		s.targets = append(s.targets, &target{name: fmt.Sprint("kafka-", i), weight: 1, process: latest.Load})
		s.kafka.Go(func() {
			defer broker.Kill()
			for {
				latest.Store(findProcess(broker.PID()))
				select {
				case <-ctx.Done():
					return
				case <-broker.Ended():
				}
				if err := broker.Start(); err != nil {
					s.say("kafka-%d did not start again: %v", i, err)
					return
				}
			}
		})
	}
	return nil
}

func findProcess(pid int) *os.Process {
	if pid <= 0 {
		return nil
	}
	process, _ := os.FindProcess(pid) // It never fails on Unix.
	return process
}

func mountVolume(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	args := []string{"-t", "tmpfs", "-o", fmt.Sprintf("size=%dm", volumeMiB), "tmpfs", dir}
	out, err := exec.CommandContext(ctx, "mount", args...).CombinedOutput() //nolint:gosec // A folder of this run.
	if err != nil {
		return fmt.Errorf("mounting a volume: %w: %s", err, out)
	}
	return nil
}
