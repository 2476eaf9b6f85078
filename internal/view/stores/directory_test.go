package stores

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

func TestPagesOfAnySizeHavePolledAndGuardedStoresOnce(t *testing.T) {
	p, ctx := enginetest.Pipeline(t), t.Context()
	directory := New(p, stages.Latest(p), 1)
	var interests []schedule.Interest
	for i, store := range []string{"e", "b", "a", "b"} {
		interests = append(interests, schedule.Interest{Item: &schemas.Item{Id: uint64(i + 1), Store: store, Url: "https://" + store}, Watchers: 1})
	}
	if err := directory.schedule.Sync(ctx, time.Now(), interests); err != nil {
		t.Fatal(err)
	}
	if err := stages.Latest(p).AddStoreNames(ctx, []string{"f", "d", "c", "b"}, nil); err != nil {
		t.Fatal(err)
	}
	want := []string{"a:1", "b:2", "c:0", "d:0", "e:1", "f:0"}
	for size := 1; size <= len(want)+1; size++ {
		var got []string
		for after, more := "", true; more; {
			page, err := directory.List(ctx, after, size)
			if err != nil || len(page) > size {
				t.Fatalf("a page of %d has %d stores: %v", size, len(page), err)
			}
			for _, store := range page {
				got, after = append(got, fmt.Sprint(store.Name, ":", store.WatchedItems)), store.Name
			}
			more = len(page) == size
		}
		if !slices.Equal(got, want) {
			t.Errorf("pages of %d give %v, want %v", size, got, want)
		}
	}
}
