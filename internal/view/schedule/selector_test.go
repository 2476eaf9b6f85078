package schedule

import (
	"slices"
	"testing"

	"github.com/pricetide/pricetide/schemas"
)

func TestAnItemWithASelectorIsCheckedButNeverSampled(t *testing.T) {
	f := newFixture(t, 1, 3)
	f.watch(0, 3)
	f.must(f.Sync(t.Context(), f.start, []Interest{{Item: &schemas.Item{Id: 2, Store: shop, Url: "https://" + shop, Selector: ".price"}, Watchers: 1}}))
	if tasks := f.claim(0, 1, 2); tasks[0].Selector != "" || tasks[1].Selector != ".price" {
		t.Errorf("claimed %v", tasks)
	}
	sample, err := f.Sample(t.Context(), shop, 10)
	f.must(err)
	sizes, err := f.Sizes(t.Context(), []string{shop})
	f.must(err)
	if !slices.Equal(sample, []uint64{1}) || sizes[0] != 1 {
		t.Errorf("sampled %v of %d", sample, sizes[0])
	}
}
