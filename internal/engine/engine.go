// Package engine runs Redis, a Kafka-protocol broker and ClickHouse as
// supervised child processes on loopback, with their data in one folder.
package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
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

// ChildCommand is the first argument with which Start runs this executable
// again. The program must pass the two that follow to Serve.
const ChildCommand = "engine"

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
	// Patience is how long an engine may stay silent before it is restarted.
	// Zero is 20 seconds.
	Patience time.Duration
}

// Engines is a locked data folder and the children that run in it.
type Engines struct {
	// Config names every server, embedded or not.
	Config config.Config
	// Instance is the same at every start in one folder.
	Instance string
	// Endpoints lists where the embedded engines listen.
	Endpoints []Endpoint

	folder      folder
	lock        *os.File
	supervisors []*supervisor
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
	if opts.Patience == 0 {
		opts.Patience = 20 * time.Second
	}
	data, lock, err := lockFolder(ctx, opts.Dir)
	if err != nil {
		return nil, err
	}
	lifetime, stop := context.WithCancel(context.WithoutCancel(ctx))
	e := &Engines{Config: opts.Config, folder: data, lock: lock, stop: stop}
	if err := e.start(ctx, lifetime, opts); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *Engines) start(ctx, lifetime context.Context, opts Options) error {
	id, err := e.folder.identity()
	if err != nil {
		return err
	}
	e.Instance = id.Instance
	group, ctx := errgroup.WithContext(ctx)
	for _, server := range e.embed(id, opts) {
		e.Endpoints = append(e.Endpoints, server.endpoints...)
		s := &supervisor{
			server:   server,
			folder:   e.folder,
			patience: opts.Patience,
			logger:   opts.Logger.With("engine", server.name),
		}
		e.supervisors = append(e.supervisors, s)
		group.Go(func() error {
			first, err := s.start(ctx)
			if err != nil {
				return fmt.Errorf("starting %s: %w", server.name, err)
			}
			e.running.Go(func() { s.keepAlive(lifetime, first) })
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return e.folder.announce(e.Config)
}

// embed points the config at an embedded server wherever it names none.
func (e *Engines) embed(id identity, opts Options) []server {
	needed := func(name Name, named []string) bool {
		return len(named) == 0 && (len(opts.Only) == 0 || slices.Contains(opts.Only, name))
	}
	var servers []server
	if needed(Redis, e.Config.Redis.Addresses) {
		servers = append(servers, embedRedis(&e.Config.Redis, id))
	}
	if needed(Broker, e.Config.Kafka.Brokers) {
		servers = append(servers, embedBroker(&e.Config.Kafka, id))
	}
	if needed(ClickHouse, e.Config.ClickHouse.Addresses) {
		servers = append(servers, embedClickHouse(&e.Config.ClickHouse, id, opts.Progress))
	}
	return servers
}

// PID gives the process id of an engine's latest child, or 0 if it is not embedded.
func (e *Engines) PID(name Name) int {
	for _, s := range e.supervisors {
		if s.name == name {
			return int(s.pid.Load())
		}
	}
	return 0
}

// ConfigFile gives the path of a file that holds Config, passwords included,
// for as long as the engines run.
func (e *Engines) ConfigFile() string { return e.folder.path(runningFile) }

// Close stops the engines and frees the data folder.
func (e *Engines) Close() error {
	err := e.folder.withdraw()
	e.stop()
	e.running.Wait()
	return errors.Join(err, e.lock.Close())
}

// Serve is the body of a child process. It returns when ctx ends or the engine fails.
func Serve(ctx context.Context, name Name, dir string) error {
	switch name {
	case Broker:
		return serveBroker(ctx, dir)
	case ClickHouse:
		return serveClickHouse(ctx, dir)
	default:
		return fmt.Errorf("%q is not an engine that this program serves", name)
	}
}

// selfCommand gives the command line that reaches Serve.
func selfCommand(name Name, dir string) ([]string, error) {
	self, err := os.Executable()
	return []string{self, ChildCommand, string(name), dir}, err
}

// cacheDir holds downloads, which all data folders share.
func cacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "pricetide"), err
}
