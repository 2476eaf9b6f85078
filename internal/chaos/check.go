package chaos

import (
	"fmt"
	"maps"
	"slices"
)

// cents is a price in US cents.
type cents int64

func (c cents) String() string { return fmt.Sprintf("%d.%02d", c/100, c%100) }

// drop is one watch meeting one price. No item has the same price twice.
type drop struct {
	watchID string
	price   cents
}

// receipt is one notification as a webhook got it.
type receipt struct {
	drop
	id, messageID string
}

type rollup struct{ open, low, high, close cents }

// truth is what the shops did and what the API acknowledged.
type truth struct {
	prices map[string][]cents // by sku, in order
	// owed has every acknowledged watch, with the prices that its owner must be told.
	owed map[string][]cents
}

// evidence is what the users and an analyst see.
type evidence struct {
	receipts []receipt
	watches  []string
	changes  map[string][]cents // by sku, in order
	rollups  map[string]rollup  // by sku
	sent     []string           // ids that ClickHouse has as sent
}

// check lists each way in which the evidence departs from the truth.
func check(want truth, got evidence) []string {
	return slices.Concat(checkWatches(want, got), checkReceipts(want, got), checkHistory(want, got))
}

func checkWatches(want truth, got evidence) (violations []string) {
	told := map[drop]bool{}
	for _, r := range got.receipts {
		told[r.drop] = true
	}
	for _, id := range slices.Sorted(maps.Keys(want.owed)) {
		if !slices.Contains(got.watches, id) {
			violations = append(violations, "lost watch: "+id)
		}
		for _, price := range want.owed[id] {
			if !told[drop{id, price}] {
				violations = append(violations, fmt.Sprintf("lost notification: watch %s at %v", id, price))
			}
		}
	}
	return violations
}

func checkReceipts(want truth, got evidence) (violations []string) {
	first := map[drop]receipt{}
	for _, r := range got.receipts {
		earlier, repeated := first[r.drop]
		// A request that failed may still have made a watch, whose age is unknown.
		owed, acknowledged := want.owed[r.watchID]
		kind := ""
		switch {
		case repeated && earlier.id != r.id:
			kind = "second notification"
		case repeated && earlier.messageID != r.messageID:
			kind = "repeat under another webhook-id"
		case repeated:
			continue
		case acknowledged && !slices.Contains(owed, r.price):
			kind = "false notification"
		case !slices.Contains(got.sent, r.id):
			kind = "delivery missing from history"
		}
		if !repeated {
			first[r.drop] = r
		}
		if kind != "" {
			violations = append(violations, fmt.Sprintf("%s: watch %s at %v", kind, r.watchID, r.price))
		}
	}
	return violations
}

func checkHistory(want truth, got evidence) (violations []string) {
	for _, sku := range slices.Sorted(maps.Keys(want.prices)) {
		prices := want.prices[sku]
		if !slices.Equal(got.changes[sku], prices) {
			violations = append(violations, fmt.Sprintf("wrong changes: %s has %v, want %v", sku, got.changes[sku], prices))
		}
		if r := (rollup{prices[0], slices.Min(prices), slices.Max(prices), prices[len(prices)-1]}); got.rollups[sku] != r {
			violations = append(violations, fmt.Sprintf("wrong rollup: %s has %v cents, want %v", sku, got.rollups[sku], r))
		}
	}
	return violations
}
