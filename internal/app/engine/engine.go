// Package engine runs Redis, a Kafka-protocol broker and ClickHouse as
// supervised child processes on loopback, with their data in one folder.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pricetide/pricetide/internal/config"
)

// Name identifies an engine, and is the name of its folder.
type Name string

// The engines.
const (
	Redis      Name = "redis"
	Broker     Name = "broker"
	ClickHouse Name = "clickhouse"
)

var allEngines = []Name{Redis, Broker, ClickHouse}

const defaultSilenceLimit = 20 * time.Second

// Options configures Start.
type Options struct {
	// Dir is the data folder. It is made if it is missing.
	Dir    string
	Config config.Config
	Logger *slog.Logger
	// Progress shows a download, if one is needed.
	Progress io.Writer
	// Only limits the engines that may start. Empty allows all.
	Only []Name
	// SilenceLimit is how long an engine may fail to answer before it is restarted. Zero means 20 seconds.
	SilenceLimit time.Duration
}

// Engines is a locked data folder and the children that run in it.
type Engines struct {
	// Config names every server, embedded or not.
	Config config.Config
	// Instance identifies the data folder. It is the same at every start.
	Instance string
	// Endpoints lists where the embedded engines listen.
	Endpoints []Endpoint

	folder      folder
	lock        *os.File
	supervisors []*supervisor
	repairs     *repairLog
	stop        context.CancelFunc
	running     sync.WaitGroup
}

// Endpoint is one listening port of an embedded engine.
type Endpoint struct {
	Name    string
	Address string
}

// Start locks the data folder, starts an engine for each server that the
// config does not name, and returns when they all answer. They run until
// Close, not until ctx ends, so that their clients can shut down first.
func Start(ctx context.Context, opts Options) (*Engines, error) {
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.DiscardHandler)
	}
	if opts.Progress == nil {
		opts.Progress = io.Discard
	}
	opts.SilenceLimit = cmp.Or(opts.SilenceLimit, defaultSilenceLimit)
	data, lock, err := lockFolder(ctx, opts.Dir)
	if err != nil {
		return nil, err
	}
	lifetime, stop := context.WithCancel(context.WithoutCancel(ctx))
	e := &Engines{
		Config:  opts.Config,
		folder:  data,
		lock:    lock,
		repairs: &repairLog{logger: opts.Logger},
		stop:    stop,
	}
	if err := e.start(ctx, lifetime, opts); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// start launches the engines within ctx, and supervises them until lifetime ends.
func (e *Engines) start(ctx, lifetime context.Context, opts Options) error {
	id, err := e.folder.identity(e.repairs)
	if err != nil {
		return err
	}
	e.Instance = id.Instance
	names := opts.embedded()
	for _, name := range names {
		if err := e.replaceTakenPorts(ctx, &id, name); err != nil {
			return fmt.Errorf("starting %s: %w", name, err)
		}
	}
	for _, name := range names {
		server := e.embed(name, id, opts.Progress)
		e.Endpoints = append(e.Endpoints, server.endpoints...)
		e.supervisors = append(e.supervisors, &supervisor{
			server:       server,
			folder:       e.folder,
			silenceLimit: opts.SilenceLimit,
			logger:       opts.Logger.With("engine", name),
			repairs:      e.repairs,
		})
	}
	if e.folder.hasData() {
		for _, s := range e.supervisors {
			s.reportMissingData()
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, s := range e.supervisors {
		group.Go(func() error {
			first, err := s.start(ctx)
			if err != nil {
				return fmt.Errorf("starting %s: %w", s.name, err)
			}
			e.running.Go(func() { s.keepAlive(lifetime, first) })
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return e.folder.writeRunningConfig(e.Config)
}

// embedded lists the engines to run: those for which the config names no server.
func (o Options) embedded() []Name {
	named := map[Name][]string{
		Redis:      o.Config.Redis.Addresses,
		Broker:     o.Config.Kafka.Brokers,
		ClickHouse: o.Config.ClickHouse.Addresses,
	}
	return slices.DeleteFunc(slices.Clone(allEngines), func(name Name) bool {
		return len(named[name]) > 0 || (len(o.Only) > 0 && !slices.Contains(o.Only, name))
	})
}

// embed points the config at an embedded engine, and returns how to run that engine.
func (e *Engines) embed(name Name, id identity, progress io.Writer) server {
	switch name {
	case Redis:
		return embedRedis(&e.Config.Redis, id)
	case Broker:
		return embedBroker(&e.Config.Kafka, id)
	default:
		return embedClickHouse(&e.Config.ClickHouse, id, progress)
	}
}

// Generation returns how often Redis and the broker have been started, and whether their latest children have
// answered. The count rises before a new child can answer, so a caller cannot reach one without seeing the restart.
func (e *Engines) Generation() (starts int64, answered bool) {
	answered = true
	for _, s := range e.supervisors {
		if s.name != ClickHouse {
			launches := s.launches.Load()
			starts += launches
			answered = answered && s.lastAnswered.Load() == launches
		}
	}
	return starts, answered
}

// PID returns the process id of an engine's latest child, or 0 if it is not embedded.
func (e *Engines) PID(name Name) int {
	for _, s := range e.supervisors {
		if s.name == name {
			return int(s.pid.Load())
		}
	}
	return 0
}

// ConfigFile returns the path of a file that holds Config, passwords included,
// for as long as the engines run.
func (e *Engines) ConfigFile() string { return e.folder.path(runningFile) }

// Close stops the engines and frees the data folder.
func (e *Engines) Close() error {
	err := e.folder.removeRunningConfig()
	e.stop()
	e.running.Wait()
	return errors.Join(err, e.lock.Close())
}
