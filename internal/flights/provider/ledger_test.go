package provider

import (
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

func TestAClockThatStepsBackDoesNotLengthenARest(t *testing.T) {
	t.Parallel()
	ctx, p, cfg := t.Context(), enginetest.Pipeline(t), config.Default().Flights
	cfg.SerpAPI.Keys = []config.Secret{"key"}
	pool := New(p, cfg)
	a := pool.accounts[0]
	then := time.Now().Add(24 * time.Hour)
	err := p.Redis().HSet(ctx, a.stateKey("key"),
		"granted_at", then.UnixMicro(),
		"next", then.Add(time.Second).UnixMicro(),
		"rest_until", then.Add(10*time.Minute).UnixMilli()).Err()
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		got, err := pool.take(ctx, a, claim{keys: a.keys})
		if err != nil || got.grant != resting || got.wait > 10*time.Minute {
			t.Errorf("got %+v and %v, want a rest of at most 10 minutes", got, err)
		}
	}
}
