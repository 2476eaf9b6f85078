package catalog_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

// flightWatch counts its days from now.
func flightWatch(userID uint64, first, last fare.Day, currency string) *schemas.Watch {
	today := fare.DayOf(now)
	return &schemas.Watch{
		Id: ident.New(), UserId: userID, Item: fare.Subject(fare.NewRoute(fare.Legs("LIS", "FCO", false), schemas.Cabin_CABIN_ECONOMY, 1)),
		Dates: []*schemas.DayRange{{First: today + first, Last: today + last}}, Currency: currency, ExpiresAtMs: fare.End(today + last).UnixMilli(),
	}
}

func TestSearchesGrowAndShrinkWithTheWatches(t *testing.T) {
	view := catalog.New(enginetest.Redis(t))
	early, late, twin := flightWatch(1, 1, 7, "EUR"), flightWatch(1, 3, 10, ""), flightWatch(2, 3, 10, "")
	product := newWatch(1, 7, 5)
	expect := func(want ...string) {
		t.Helper()
		searches, err := view.Searches(t.Context(), now, catalog.SubjectOf(early), "EUR")
		must(t, err)
		var got []string
		for _, search := range searches {
			first, last := search.Dates.Leg(0)
			got = append(got, fmt.Sprint(search.Currency, " ", first-fare.DayOf(now), last-fare.DayOf(now)))
		}
		same(t, "searches", got, want)
	}
	for range 2 {
		apply(t, view, early, late, twin, product)
		expect("EUR 1 10")
	}
	products, _, productsErr := view.Watches(t.Context(), 1, "", 0)
	flights, _, flightsErr := view.FlightWatches(t.Context(), 1, "", 0)
	count, err := view.CountWatches(t.Context(), 1)
	must(t, errors.Join(productsErr, flightsErr, err))
	same(t, "products, flights and both", []int{len(products), len(flights), count}, []int{1, 2, 3})

	apply(t, view, catalog.Deletion(late), catalog.Deletion(late))
	expect("EUR 1 10")
	twin.Paused = true
	_, err = view.ApplyWatches(t.Context(), now, []watchRecord{{Event: twin, Version: 9}})
	must(t, err)
	expect("EUR 1 7")
	apply(t, view, catalog.Deletion(early))
	expect()
}

func TestUnusableFlightWatchesAreRefused(t *testing.T) {
	must(t, catalog.ValidateWatch(flightWatch(1, 1, 366, "EUR")))
	for name, spoil := range map[string]func(*schemas.Watch){
		"no dates": func(w *schemas.Watch) { w.Dates = nil },
		"reversed": func(w *schemas.Watch) { w.Dates[0].Last = 0 },
		"too long": func(w *schemas.Watch) { w.Dates[0].Last++ },
		"currency": func(w *schemas.Watch) { w.Currency = "eur" },
		"target":   func(w *schemas.Watch) { w.Target = &schemas.Target{TenThousandths: 10_000, Currency: "USD"} },
		"route id": func(w *schemas.Watch) { w.Item.Flight.Route.Passengers = 2 },
		"product":  func(w *schemas.Watch) { w.Item = item(7) },
	} {
		watch := flightWatch(1, 1, 366, "EUR")
		if spoil(watch); !errors.Is(catalog.ValidateWatch(watch), catalog.ErrInvalid) {
			t.Errorf("%s: not refused", name)
		}
	}
}

func BenchmarkAddFlightWatch(b *testing.B) {
	random := func() *schemas.Watch {
		first := rand.Int32N(300)
		return flightWatch(ident.New(), first, first+rand.Int32N(30), "EUR")
	}
	for _, others := range []int{0, 100_000} {
		b.Run(fmt.Sprintf("beside=%d", others), func(b *testing.B) {
			view, crowd := catalog.New(enginetest.Redis(b)), make([]*schemas.Watch, 1_000)
			for range others / len(crowd) {
				for i := range crowd {
					crowd[i] = random()
				}
				apply(b, view, crowd...)
			}
			for b.Loop() {
				watch := random()
				if others == 0 {
					watch.Item.Id = ident.New()
				}
				apply(b, view, watch)
			}
		})
	}
}
