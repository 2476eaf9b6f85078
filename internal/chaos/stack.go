package chaos

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pricetide/pricetide/internal/app"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/engine"
	"github.com/pricetide/pricetide/internal/enginetest/cluster"
	"github.com/pricetide/pricetide/internal/patience"
)

const (
	volumeMiB       = 256
	processesOfRole = 2
	kafkaBrokers    = 3
	engineWeight    = 2
)

// stack is the engines and two processes of every role.
type stack struct {
	opts       Options
	engines    *engine.Engines
	apis       []string
	targets    []*target
	clickHouse *target
	running    sync.WaitGroup
}

func hastyConfig() config.Config {
	cfg := config.Default()
	cfg.Fetch.AllowPrivate, cfg.Fetch.Rate = true, 200
	cfg.Polling.Start, cfg.Polling.Floor, cfg.Polling.Ceiling, cfg.Polling.Lease = time.Second, time.Second, time.Second, 5*time.Second
	cfg.Guard.ConfirmAfter = time.Second
	cfg.Notify.MinGap, cfg.Notify.Debounce, cfg.Notify.DailyCap = 0, 0, 0
	// In a digest, an alert that is taken twice gets another webhook-id. Alone it would pass for a retry.
	cfg.Notify.DigestWait = 250 * time.Millisecond
	return cfg
}

func (s *stack) dataDir() string { return filepath.Join(s.opts.Dir, "data") }

func (s *stack) stormFile() string { return filepath.Join(s.opts.Dir, "storm") }

func (s *stack) log(name string) (*os.File, error) {
	return os.Create(filepath.Join(s.opts.Dir, name+".log"))
}

func (s *stack) startEngines(ctx context.Context, cfg config.Config, log *os.File) (err error) {
	names := []engine.Name{engine.Redis, engine.ClickHouse}
	if len(cfg.Kafka.Brokers) == 0 {
		names = append(names, engine.Broker)
	}
	for _, name := range names {
		t := &target{name: string(name), weight: engineWeight, process: func() *os.Process { return find(s.engines.PID(name)) }}
		if s.opts.Volumes {
			t.volume = filepath.Join(s.dataDir(), t.name)
			if err := mountVolume(ctx, t.volume); err != nil {
				return err
			}
		}
		if name == engine.ClickHouse {
			s.clickHouse = t
		}
		s.targets = append(s.targets, t)
	}
	s.engines, err = engine.Start(ctx, engine.Options{Dir: s.dataDir(), Config: cfg, Progress: s.opts.Out, Logger: slog.New(slog.NewTextHandler(log, nil))})
	return err
}

// startKafka keeps the brokers running until ctx ends.
func (s *stack) startKafka(ctx context.Context, cfg *config.Kafka) error {
	brokers, err := cluster.Kafka(ctx, s.opts.Dir, kafkaBrokers)
	if err != nil {
		return err
	}
	cfg.Brokers = brokers.Addresses()
	for i, broker := range brokers {
		var latest atomic.Pointer[os.Process]
		s.targets = append(s.targets, &target{name: fmt.Sprint("kafka-", i), weight: 1, process: latest.Load})
		s.running.Go(func() {
			defer broker.Kill()
			for {
				latest.Store(find(broker.PID()))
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

func find(pid int) *os.Process {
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
	size := fmt.Sprintf("size=%dm", volumeMiB)
	if out, err := exec.CommandContext(ctx, "mount", "-t", "tmpfs", "-o", size, "tmpfs", dir).CombinedOutput(); err != nil { //nolint:gosec // A folder of this run.
		return fmt.Errorf("mounting a volume: %w: %s", err, out)
	}
	return nil
}

// startRoles keeps them running until ctx ends.
func (s *stack) startRoles(ctx context.Context) error {
	for _, role := range app.Roles {
		for i := range processesOfRole {
			args := []string{"run", string(role), "--data", s.dataDir()}
			if role == app.API {
				ports, err := engine.FreePorts(1)
				if err != nil {
					return err
				}
				address := fmt.Sprint("127.0.0.1:", ports[0])
				s.apis, args = append(s.apis, address), append(args, "--listen", address)
			}
			if err := s.keepAlive(ctx, fmt.Sprintf("%s-%d", role, i+1), args); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *stack) keepAlive(ctx context.Context, name string, args []string) error {
	log, err := s.log(name)
	if err != nil {
		return err
	}
	var latest atomic.Pointer[os.Process]
	s.targets = append(s.targets, &target{name: name, weight: 1, process: latest.Load})
	s.running.Go(func() {
		defer log.Close()
		for patience.Sleep(ctx, retryGap) == nil {
			command := exec.CommandContext(ctx, s.opts.Binary, args...) //nolint:gosec // The program under test.
			command.Stdout, command.Stderr = log, log
			command.Env = append(os.Environ(), stormVariable+"="+s.stormFile())
			err := command.Start()
			if err == nil {
				latest.Store(command.Process)
				err = command.Wait()
			}
			fmt.Fprintln(log, time.Now().Format(time.TimeOnly), "the process ended:", err)
		}
	})
	return nil
}
