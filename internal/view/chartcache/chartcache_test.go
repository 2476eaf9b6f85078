package chartcache_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/chartcache"
)

func TestCache(t *testing.T) {
	cache := chartcache.New(enginetest.Redis(t))
	noon := time.Date(2024, time.March, 1, 12, 0, 0, 0, time.UTC)
	invalidate := func() {
		if err := cache.Invalidate(t.Context(), []uint64{7}); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(now time.Time, fresh, want string, meanwhile func()) {
		t.Helper()
		got, err := cache.Get(t.Context(), 7, now, func(context.Context) ([]byte, error) {
			if meanwhile != nil {
				meanwhile()
			}
			return []byte(fresh), nil
		})
		if err != nil || string(got) != want {
			t.Fatalf("got %q and %v, want %q", got, err, want)
		}
	}

	down := errors.New("down")
	if _, err := cache.Get(t.Context(), 7, noon, func(context.Context) ([]byte, error) { return nil, down }); !errors.Is(err, down) {
		t.Fatalf("got %v, want the builder's error", err)
	}
	expect(noon, "first", "first", nil)
	expect(noon, "unused", "first", nil)
	expect(noon.Add(12*time.Hour), "next day", "next day", nil)

	// A slow reader's chart is older than the one that another stores meanwhile.
	invalidate()
	expect(noon, "stale", "stale", func() {
		invalidate()
		expect(noon, "current", "current", nil)
	})
	expect(noon, "unused", "current", nil)
}
