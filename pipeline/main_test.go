package pipeline_test

import (
	"context"
	"errors"
	"log"
	"net/url"
	"os"
	"testing"

	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
)

// TestMain starts an empty Redis for the examples, which cannot use enginetest as they have no testing.T.
func TestMain(m *testing.M) {
	if err := withRedisURL(func() { m.Run() }); err != nil {
		log.Fatal(err)
	}
}

// withRedisURL calls run while $REDIS_URL names a new server.
func withRedisURL(run func()) (err error) {
	dir, err := os.MkdirTemp("", "pipeline-examples")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	opts := engine.Options{Dir: dir, Config: config.Default(), Only: []engine.Name{engine.Redis}}
	engines, err := engine.Start(context.Background(), opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engines.Close()) }()

	server := engines.Config.Redis
	address := url.URL{Scheme: "redis", Host: server.Addresses[0], User: url.UserPassword("", string(server.Password))}
	if err := os.Setenv("REDIS_URL", address.String()); err != nil {
		return err
	}
	run()
	return nil
}
