package enginetest

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"sync"
	"testing"

	chgo "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
)

// sharedServer is the one ClickHouse of a test binary, started on first use.
type sharedServer struct {
	once    sync.Once
	dir     string
	engines *engine.Engines
	err     error
}

var shared sharedServer

// ClickHouse returns the options that reach a new, empty database. The package's
// TestMain must call Main.
func ClickHouse(t testing.TB) *chgo.Options {
	t.Helper()
	requireMain(t)
	shared.once.Do(shared.start)
	must(t, shared.err)

	cfg := shared.engines.Config.ClickHouse
	admin, err := connect.ClickHouse(cfg)
	must(t, err)
	conn, err := chgo.Open(admin)
	must(t, err)
	defer conn.Close()
	cfg.Database = "test_" + rand.Text()
	must(t, conn.Exec(t.Context(), "CREATE DATABASE "+cfg.Database))

	opts, err := connect.ClickHouse(cfg)
	must(t, err)
	return opts
}

func (s *sharedServer) start() {
	s.dir, s.err = os.MkdirTemp("", "pricetide-test-")
	if s.err != nil {
		return
	}
	s.engines, s.err = engine.Start(context.Background(), engine.Options{
		Dir:      s.dir,
		Config:   config.Default(),
		Progress: os.Stderr,
		Only:     []engine.Name{engine.ClickHouse},
	})
}

func (s *sharedServer) close() error {
	var err error
	if s.engines != nil {
		err = s.engines.Close()
	}
	return errors.Join(err, os.RemoveAll(s.dir))
}
