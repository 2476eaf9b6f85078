package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
)

func TestStackFlagsFindEveryServer(t *testing.T) {
	dir := t.TempDir()
	outside, partial := filepath.Join(dir, "outside.yaml"), filepath.Join(dir, "partial.yaml")
	if err := errors.Join(
		os.WriteFile(outside, []byte("{kafka.brokers: 'a.invalid:1', redis.addresses: 'b.invalid:1', clickhouse.addresses: 'c.invalid:1'}"), 0o600),
		os.WriteFile(partial, []byte("fetch: {rate: 1}"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	if _, err := (&stackFlags{Data: dir}).load(); !errors.Is(err, engine.ErrNotRunning) {
		t.Errorf("with no stack, got %v", err)
	}
	named, err := (&stackFlags{Data: dir, Config: outside}).load()
	if err != nil {
		t.Fatal(err)
	}
	engines, err := engine.Start(t.Context(), engine.Options{Dir: dir, Config: named})
	if err != nil {
		t.Fatal(err)
	}
	defer engines.Close()

	slower := named
	slower.Fetch.Rate = 1
	for file, want := range map[string]config.Config{"": named, partial: slower} {
		got, err := (&stackFlags{Data: dir, Config: file}).load()
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("with config %q: error %v, difference %s", file, err, diff)
		}
	}
}
