// Package enginetest gives tests real servers. It never skips: an engine that
// is missing is fetched, or fails the test.
package enginetest

import (
	"context"
	"log/slog"
	"net"
	"os"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/app/engine/broker"
	"github.com/pricetide/pricetide/internal/config"
)

// Redis returns a client of a new server that no other test uses.
func Redis(t testing.TB) redis.UniversalClient {
	t.Helper()
	client, err := connect.Redis(start(t, engine.Redis).Config.Redis)
	must(t, err)
	t.Cleanup(func() { _ = client.Close() }) // The test may have closed it.
	return client
}

// Kafka returns the options that reach a new broker that no other test uses.
func Kafka(t testing.TB) []kgo.Opt {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	opts := broker.Options{Dir: t.TempDir(), Logger: testLogger(t)}
	// The test's context ends before its cleanups run, and they may still need the broker.
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	ended := make(chan error)
	go func() { ended <- broker.Serve(ctx, listener, opts) }()
	t.Cleanup(func() {
		stop()
		must(t, <-ended)
	})
	return []kgo.Opt{kgo.SeedBrokers(listener.Addr().String())}
}

// Stack starts the named engines, or all three, as `pricetide up` does. The
// package's TestMain must call Main.
func Stack(t testing.TB, only ...engine.Name) *engine.Engines {
	t.Helper()
	requireMain(t)
	return start(t, only...)
}

func start(t testing.TB, only ...engine.Name) *engine.Engines {
	t.Helper()
	engines, err := engine.Start(t.Context(), engine.Options{
		Dir:      t.TempDir(),
		Config:   config.Default(),
		Progress: os.Stderr,
		Only:     only,
	})
	must(t, err)
	t.Cleanup(func() { must(t, engines.Close()) })
	return engines
}

func testLogger(t testing.TB) *slog.Logger { return slog.New(slog.NewTextHandler(t.Output(), nil)) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
