package importer

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pricetide/pricetide/internal/test/proptest"
	"github.com/pricetide/pricetide/schemas"
)

func TestSpoolSortsWhateverTheRunSize(t *testing.T) {
	type key struct {
		item uint64
		at   int64
		place
	}
	proptest.Check(t, func(t *rapid.T) {
		sorted, err := newSpool(rapid.IntRange(1, 2000).Draw(t, "run bytes"))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = sorted.close() }()
		var want, got []key
		for line := range rapid.IntRange(0, 100).Draw(t, "rows") {
			k := key{rapid.Uint64Range(1, 300).Draw(t, "item"), rapid.Int64Min(0).Draw(t, "time"), place{file: 1, line: line}}
			want = append(want, k)
			if err := sorted.add(row{k.place, &schemas.Observation{Item: &schemas.Item{Id: k.item}, ObservedAtMs: k.at}}); err != nil {
				t.Fatal(err)
			}
		}
		slices.SortStableFunc(want, func(a, b key) int { return cmp.Or(cmp.Compare(a.item, b.item), cmp.Compare(a.at, b.at)) })
		err = cmp.Or(sorted.flush(), sorted.each(t.Context(), func(r row) error {
			got = append(got, key{r.GetItem().GetId(), r.GetObservedAtMs(), r.place})
			return nil
		}))
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	})
}
