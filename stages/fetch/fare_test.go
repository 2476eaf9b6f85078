package fetch

import (
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/enginetest"
	"github.com/pricetide/pricetide/internal/fare"
	"github.com/pricetide/pricetide/internal/provider"
	"github.com/pricetide/pricetide/internal/provider/providertest"
	"github.com/pricetide/pricetide/internal/rules/polling"
	"github.com/pricetide/pricetide/internal/schedule"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

func TestARouteSearchesEachDateOnceAndConfirmsOnlyWatchedFares(t *testing.T) {
	p, err := pipeline.Connect(t.Context(), pipeline.Options{Kafka: enginetest.Kafka(t), Redis: enginetest.Redis(t), Partitions: 1})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	start := fare.DayOf(time.Now()) + 100
	airline := &providertest.SerpAPI{Prices: func(providertest.Search) []float64 { return []float64{400} }}
	server := httptest.NewServer(airline)
	t.Cleanup(server.Close)
	cfg := config.Default().Flights
	cfg.SerpAPI.Keys, cfg.SerpAPI.URL, cfg.SerpAPI.Rate = []config.Secret{providertest.Key}, server.URL, 10_000
	checker := fareChecker{providers: provider.New(p, cfg), catalog: catalog.New(p.Redis()), rules: polling.RouteRules{}.Resolved(time.Hour), currency: "USD"}

	route := fare.NewRoute(fare.Legs("LIS", "FCO", false), schemas.Cabin_CABIN_ECONOMY, 1)
	watch := func(id uint64, first, last fare.Day) {
		dates := []*schemas.DayRange{{First: start + first, Last: start + last}}
		if err := catalog.NewWriter(p).PutWatch(t.Context(), &schemas.Watch{Id: id, UserId: 1, Item: fare.Subject(route), Dates: dates}); err != nil {
			t.Fatal(err)
		}
	}
	var last report
	expect := func(item *schemas.Item, want ...fare.Day) {
		t.Helper()
		before := len(airline.Searches())
		last = checker.check(t.Context(), schedule.Task{ItemID: item.GetId(), Flight: item.GetFlight(), Memo: last.memo, Expires: time.Now().Add(time.Minute)})
		var got []fare.Day
		for _, search := range airline.Searches()[before:] {
			got = append(got, search.Days[0]-start)
		}
		if slices.Sort(got); !slices.Equal(got, want) || len(last.observations) != len(want) || !last.completed {
			t.Fatalf("searched %v and reported %+v, want %v", got, last, want)
		}
	}
	watch(1, 1, 7)
	expect(fare.Subject(route), 1, 2, 3, 4, 5, 6, 7)
	watch(2, 3, 10)
	expect(fare.Subject(route), 8, 9, 10)
	expect(fare.Subject(route))
	if wait := time.Until(last.due); wait < 30*time.Minute || wait > time.Hour {
		t.Errorf("the next round is in %v", wait)
	}
	expect(fare.Item(route, []fare.Day{start + 9}, "USD"), 9)
	expect(fare.Item(route, []fare.Day{start + 11}, "USD"))

	watch(3, 20, 20)
	checker.providers = provider.New(p, config.Default().Flights)
	if expect(fare.Subject(route)); time.Until(last.due) < time.Minute {
		t.Errorf("with no provider, the route is due again at %v", last.due)
	}
}
