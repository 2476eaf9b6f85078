package guard_test

import (
	"slices"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/test/corpus"
	"github.com/pricetide/pricetide/schemas"
)

// Each store's items are read once a day, with unchanged prices carried forward, in the file's order and in a random one.
func TestRealSeriesPauseNoStore(t *testing.T) {
	for _, name := range []string{"products-israel.csv.gz", "products-austria.csv.gz"} {
		stores := map[string][]corpus.ProductRow{}
		for _, row := range corpus.Products(t, name) {
			stores[row.Store] = append(stores[row.Store], row)
		}
		for store, rows := range stores {
			t.Run(name+"/"+store, func(t *testing.T) {
				replayDaily(t, rows, false)
				replayDaily(t, rows, true)
			})
		}
	}
}

func replayDaily(t *testing.T, rows []corpus.ProductRow, shuffle bool) {
	slices.SortStableFunc(rows, func(a, b corpus.ProductRow) int { return a.At.Compare(b.At) })
	r, ids := newRig(t, pushed, 0), map[string]int{}
	var order []uint64
	for day := rows[0].At; len(rows) > 0; day = day.AddDate(0, 0, 1) {
		for ; len(rows) > 0 && !rows[0].At.After(day); rows = rows[1:] {
			if _, known := ids[rows[0].SKU]; !known {
				ids[rows[0].SKU], order, r.pages = len(r.pages), append(order, uint64(len(r.pages))), append(r.pages, nil)
			}
			r.pages[ids[rows[0].SKU]] = &schemas.Offer{Price: rows[0].Price}
		}
		if shuffle {
			r.random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		}
		r.judge.Now, r.prices = day.Add(time.Hour), nil
		for _, id := range order {
			r.check(id)
		}
		r.expectEvents()
	}
}
