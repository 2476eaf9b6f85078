package advice

import (
	"testing"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

const today fare.Day = 20_000

// route has a flight a day, whose price depends only on the days left.
func route(price func(lead int64) int64) []Series {
	var history []Series
	for departure := today - 40; departure < today+80; departure++ {
		series := Series{Departure: departure}
		for day := departure - 80; day <= min(departure, today); day++ {
			series.Points = append(series.Points, Point{Day: day, Minor: price(int64(departure - day))})
		}
		history = append(history, series)
	}
	return history
}

// valley is cheapest 35 days ahead.
func valley(lead int64) int64 { return 10_000 + 200*max(lead-35, 35-lead) }

func TestAdvise(t *testing.T) {
	const buy, wait, unknown = schemas.Recommendation_RECOMMENDATION_BUY, schemas.Recommendation_RECOMMENDATION_WAIT, schemas.Recommendation_RECOMMENDATION_NOT_ENOUGH_HISTORY
	history := route(valley)
	seen := func(day, lead fare.Day) Series {
		return Series{Departure: day + lead}.With(Point{Day: day, Minor: valley(int64(lead))})
	}
	for name, test := range map[string]struct {
		history []Series
		fare    Series
		want    schemas.Recommendation
	}{
		"before the fall":    {history, seen(today, 70), wait},
		"during the rise":    {history, seen(today, 15), buy},
		"the last day":       {history, seen(today, 0), buy},
		"further than known": {history, seen(today, 300), unknown},
		"history long ended": {history, seen(today+400, 70), unknown},
		"no history":         {nil, seen(today, 70), unknown},
		"one sighting":       {[]Series{seen(today, 70)}, seen(today, 70), unknown},
		"no price":           {history, Series{}, unknown},
	} {
		got := Learn(test.history).Advise(test.fare)
		if got.GetRecommendation() != test.want || (got.GetConfidence() > 0.5) == (test.want == unknown) || got.GetConfidence() >= 1 {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestBestTime(t *testing.T) {
	if window, found := BestTime(route(valley)); !found || window != (Window{28, 41}) {
		t.Errorf("got %v, %v", window, found)
	}
	for _, history := range [][]Series{nil, route(func(int64) int64 { return 100 }), route(valley)[:2]} {
		if window, found := BestTime(history); found {
			t.Errorf("%d fares gave %v", len(history), window)
		}
	}
}

func TestTrendAndTypicalRange(t *testing.T) {
	for _, test := range []struct {
		prices    []int64
		trend     Direction
		low, high int64
	}{
		{nil, Stable, 0, 0},
		{[]int64{100, 90}, Declining, 90, 100},
		{[]int64{100, 105, 110, 115, 120}, Rising, 105, 115},
		{[]int64{100, 100, 101, 100, 99, 100, 100, 30}, Stable, 100, 100},
	} {
		var daily []Point
		for day, price := range test.prices {
			daily = append(daily, Point{Day: fare.Day(day), Minor: price})
		}
		if low, high := TypicalRange(daily); Trend(daily) != test.trend || low != test.low || high != test.high {
			t.Errorf("%v gave %s, %d to %d", test.prices, Trend(daily), low, high)
		}
	}
}
