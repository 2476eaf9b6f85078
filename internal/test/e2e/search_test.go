package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/app/demo/fakeairline"
	"github.com/pricetide/pricetide/internal/flights/fare"
)

func TestMergedDatesAreSearchedAndOnlyAConfirmedDropIsTold(t *testing.T) {
	t.Parallel()
	start := fare.DayOf(time.Now()) + 100
	var sale, ghost atomic.Bool
	airline := &fakeairline.SerpAPI{Prices: func(search fakeairline.Search) []float64 {
		switch day := search.Days[0] - start; {
		case search.Class == "1" && day == 9 && sale.Load():
			return []float64{199, 420}
		case search.Class == "1" && day == 2 && ghost.Swap(false):
			return []float64{99}
		}
		return []float64{400, 420}
	}}
	s := startStack(t, fmt.Sprintf(`
fetch:   {allow_private: true}
polling: {ceiling: 4s}
guard:   {fare_confirm_after: 500ms}
notify:  {digest_wait: 0, min_gap: 0, debounce: 0, daily_cap: 0}
flights: {daily_cap: 0, serpapi: {keys: [%s], url: %q, rate: 500}}
`, fakeairline.Key, serve(t, airline)))
	early, late := s.addUser("early"), s.addUser("late")
	watch := func(u *user, first, last fare.Day, cabin string) {
		u.call(http.MethodPost, "/v1/alerts", object{
			"origin": "LIS", "destination": "FCO", "cabin_class": cabin, "max_price": 250,
			"departure_date_start": fare.Date(start + first).Format(time.DateOnly), "departure_date_end": fare.Date(start + last).Format(time.DateOnly),
		})
	}
	watch(early, 1, 7, "economy")
	watch(late, 3, 10, "economy")
	watch(early, 1, 7, "business")
	eventually(t, "the days searched in each class", map[string][]fare.Day{"1": {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, "3": {1, 2, 3, 4, 5, 6, 7}}, func() map[string][]fare.Day {
		days := map[string][]fare.Day{}
		for _, search := range airline.Searches() {
			days[search.Class] = append(days[search.Class], search.Days[0]-start)
		}
		for class := range days {
			days[class] = slices.Compact(slices.Sorted(slices.Values(days[class])))
		}
		return days
	})

	ghost.Store(true)
	eventually(t, "whether the ghost fare is still on offer", false, ghost.Load)
	sale.Store(true)
	eventually(t, "the drops told to the later watch", []string{"199.00"}, late.prices)
	if told := early.prices(); len(told) > 0 {
		t.Errorf("the earlier watch was told of %v", told)
	}
}
