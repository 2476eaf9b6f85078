package dedup_test

import (
	"fmt"
	"testing"

	"github.com/pricetide/pricetide/internal/rules/dedup"
	"github.com/pricetide/pricetide/internal/state"
	"github.com/pricetide/pricetide/schemas"
)

// In place of a price.
const (
	notModified = 0
	failed      = -1
)

func observe(atMs, minor int64) *schemas.Observation {
	observation := &schemas.Observation{Item: &schemas.Item{Id: 7, Store: "shop.example"}, ObservedAtMs: atMs, Status: schemas.Status_STATUS_PRICED}
	switch minor {
	case notModified:
		observation.Status = schemas.Status_STATUS_UNCHANGED
	case failed:
		observation.Status = schemas.Status_STATUS_ERROR
	default:
		observation.Offer = &schemas.Offer{Price: &schemas.Money{Minor: minor, Currency: "USD"}}
	}
	return observation
}

func describe(result dedup.Result) string {
	switch {
	case result.Change.GetLate():
		return "late"
	case result.Change != nil:
		return fmt.Sprint("change at ", result.Change.GetObservation().GetObservedAtMs())
	case result.Check != nil:
		return "check"
	default:
		return "replay"
	}
}

func TestTimelines(t *testing.T) {
	for name, steps := range map[string][]struct {
		atMs, minor int64
		want        string
	}{
		"only a new hash is a change": {{10, 5, "change at 10"}, {20, 5, "check"}, {30, notModified, "check"}, {40, 6, "change at 40"}},
		"a failure leaves the price":  {{10, 5, "change at 10"}, {30, failed, "check"}, {30, failed, "replay"}, {20, 6, "change at 20"}, {40, 6, "check"}},
		"a 304 before any price":      {{20, notModified, "check"}, {10, 5, "change at 10"}},
		"replays":                     {{10, 5, "change at 10"}, {10, 5, "replay"}, {20, 6, "change at 20"}, {10, 5, "late"}, {20, 6, "replay"}},
		"late behind a quiet check":   {{10, 5, "change at 10"}, {30, notModified, "check"}, {20, 4, "late"}, {40, 5, "check"}},
		"ties go by arrival":          {{10, 5, "change at 10"}, {10, 6, "change at 11"}, {10, 5, "replay"}, {10, 6, "replay"}, {20, 6, "check"}},
		"a change just after ties":    {{10, 5, "change at 10"}, {10, 6, "change at 11"}, {10, 7, "change at 12"}, {11, 8, "change at 13"}},
	} {
		seen := &state.Seen{}
		for i, step := range steps {
			if got := describe(dedup.Decide(seen, observe(step.atMs, step.minor))); got != step.want {
				t.Errorf("%s, step %d: got %q, want %q", name, i, got, step.want)
			}
		}
	}
}

func TestAnItemKeepsItsFirstStore(t *testing.T) {
	seen, moved := &state.Seen{}, observe(20, 6)
	moved.Item.Store = "other.example"
	dedup.Decide(seen, observe(10, 5))
	if got := dedup.Decide(seen, moved); got.Store != "shop.example" || got.Change.GetObservation().GetItem().GetStore() != got.Store {
		t.Errorf("got %+v", got)
	}
}
