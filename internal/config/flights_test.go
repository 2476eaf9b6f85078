package config

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestProviderKeysAreHiddenAndSurviveExport(t *testing.T) {
	c, back := Default(), Default()
	if err := c.applyYAML([]byte("flights: {order: [SerpApi], serpapi: {keys: [hidden1, hidden2]}}"), "."); err != nil {
		t.Fatal(err)
	}
	exported, _ := c.Export()
	if err := back.applyYAML(exported, "."); err != nil || !slices.Equal(back.Flights.SerpAPI.Keys, []Secret{"hidden1", "hidden2"}) || !back.Flights.HasProvider() {
		t.Errorf("read back %+v, %v", back.Flights, err)
	}
	if shown := fmt.Sprintf("%+v", c); strings.Contains(shown, "hidden") {
		t.Errorf("a key shows in %s", shown)
	}
}

func TestDuffelMustBeAskedFor(t *testing.T) {
	c := Default()
	c.Flights.Duffel.Keys = []Secret{"key"}
	if err := c.checkConflicts(); err == nil || !strings.Contains(err.Error(), "flights.order") || c.Flights.HasProvider() {
		t.Errorf("got %v", err)
	}
}
