package dedup_test

import (
	"fmt"
	"testing"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/dedup"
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
		"ties go by arrival":          {{10, 5, "change at 10"}, {10, 6, "change at 11"}, {10, 6, "replay"}, {10, 5, "change at 12"}, {20, 5, "check"}},
		"a change just after ties":    {{10, 5, "change at 10"}, {10, 6, "change at 11"}, {10, 7, "change at 12"}, {11, 8, "change at 13"}},
	} {
		last := &state.LastCheck{}
		for i, step := range steps {
			if got := describe(dedup.Decide(last, observe(step.atMs, step.minor))); got != step.want {
				t.Errorf("%s, step %d: got %q, want %q", name, i, got, step.want)
			}
		}
	}
}

func TestAnItemKeepsItsFirstStore(t *testing.T) {
	last, moved := &state.LastCheck{}, observe(20, 6)
	moved.Item.Store = "other.example"
	dedup.Decide(last, observe(10, 5))
	if got := dedup.Decide(last, moved); got.Store != "shop.example" || got.Change.GetObservation().GetItem().GetStore() != got.Store {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyAWholeRunOfTiesIsAReplay(t *testing.T) {
	run := func(prices ...int64) (observations []*schemas.Observation) {
		for _, minor := range prices {
			observations = append(observations, observe(10, minor))
		}
		return observations
	}
	last := &state.LastCheck{}
	for _, observation := range run(100, 100, 60, 80) {
		dedup.Decide(last, observation)
	}
	for _, test := range []struct {
		coming []int64
		want   int
	}{{[]int64{100, 100, 60, 80}, 4}, {[]int64{100, 60, 80, 100}, 3}, {[]int64{100}, 0}, {[]int64{100, 80}, 0}, {[]int64{60, 80}, 0}} {
		filter, coming := dedup.TieFilter{}, run(test.coming...)
		got := 0
		for got < len(coming) && filter.Skip(last, coming[got:]) {
			got++
		}
		if got != test.want {
			t.Errorf("%v: %d are replays, want %d", test.coming, got, test.want)
		}
	}
}

func TestAPageThatSaysSoldOutIsNotFailingAndItsFirstPriceIsARestock(t *testing.T) {
	last, rules := &state.LastCheck{}, dedup.Rules{FailingChecks: 2}
	for atMs := range int64(5) {
		observation := observe(10+atMs, failed)
		observation.Status, observation.SoldOut = schemas.Status_STATUS_NO_PRICE, true
		if outage := rules.TrackOutage(last, observation); outage != nil {
			t.Fatalf("an outage was reported: %v", outage)
		}
		dedup.Decide(last, observation)
	}
	first, second := dedup.Decide(last, observe(20, 5)), dedup.Decide(last, observe(30, 6))
	if !first.Change.GetAfterSoldOut() || second.Change.GetAfterSoldOut() {
		t.Errorf("the first price is %v, and the second %v", first.Change, second.Change)
	}
}
