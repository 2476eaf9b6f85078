package provider

import (
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

func TestAClockThatStepsBackDoesNotLengthenABackoff(t *testing.T) {
	t.Parallel()
	ctx, client, cfg := t.Context(), enginetest.Redis(t), config.Default().Flights
	cfg.SerpAPI.Keys = []config.Secret{"key"}
	pool := New(client, cfg, &notifier{})
	a := pool.accounts[0]
	then := time.Now().Add(24 * time.Hour)
	err := client.HSet(ctx, a.stateKey("key"),
		"granted_at", then.UnixMicro(),
		"next", then.Add(time.Second).UnixMicro(),
		"rest_until", then.Add(10*time.Minute).UnixMilli()).Err()
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		got, err := pool.takeTurn(ctx, a, turnRequest{keys: a.keys})
		if err != nil || got.grant != backingOff || got.wait > 10*time.Minute {
			t.Errorf("got %+v and %v, want a back-off of at most 10 minutes", got, err)
		}
	}
}
