package demo

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/pricetide/pricetide/internal/app/demo/fakeairline"
	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

// Fares, in dollars.
const (
	usualFare  = 240
	targetFare = 150
	saleFare   = 129
	// weekdayStep is how much the usual fare rises from one day of the week to the next.
	weekdayStep = 9
)

// Departure dates, in days from the start of the demo.
const (
	firstDay = 40
	saleDay  = 43
	lastDay  = 46
)

const (
	// saleInterval is how long the sale lasts, and how long the pause between two sales.
	saleInterval = 45 * time.Second
	// searchesPerSecond is high enough that the rate limit never delays the demo.
	searchesPerSecond = 50
)

// airline sets the fares that the simulated provider quotes.
type airline struct {
	today  fare.Day
	onSale atomic.Bool
}

// prices gives the fares of the flights on a search's day, the cheapest first.
func (a *airline) prices(search fakeairline.Search) []float64 {
	price := float64(usualFare + weekdayStep*(search.Days[0]%7))
	if a.onSale.Load() && search.Days[0] == a.today+saleDay {
		return []float64{saleFare, price}
	}
	return []float64{price, price + 35, price + 80}
}

// simulateProvider replaces any real provider, where a paid search every few seconds would be expensive.
func simulateProvider(cfg *config.Flights, url string) {
	cfg.Order = []string{"serpapi"}
	cfg.DailyCap = 0
	cfg.SerpAPI = config.SerpAPI{Keys: []config.Secret{fakeairline.Key}, URL: url, Rate: searchesPerSecond}
}

func (d *Demo) watchFlight(ctx context.Context, writer *catalog.Writer, userID uint64) error {
	route := fare.NewRoute(fare.Legs("LIS", "FCO", false), schemas.Cabin_CABIN_ECONOMY, 1)
	today := d.airline.today
	return writer.PutWatch(ctx, &schemas.Watch{
		Id:          catalog.NewWatchID(userID, route.GetId()),
		UserId:      userID,
		CreatedAtMs: time.Now().UnixMilli(),
		ExpiresAtMs: fare.End(today + lastDay).UnixMilli(),
		Item:        fare.Subject(route),
		Dates:       []*schemas.DayRange{{First: today + firstDay, Last: today + lastDay}},
		Currency:    currency,
		Target:      &schemas.Target{TenThousandths: cents(targetFare * 100).TenThousandths(), Currency: currency},
	})
}

// playFares starts and ends a sale until ctx ends.
func (d *Demo) playFares(ctx context.Context) {
	for retry.Sleep(ctx, saleInterval) == nil {
		onSale := !d.airline.onSale.Load()
		if onSale {
			d.say("The airline sells Lisbon to Rome on %s for %d, under the target of %d. "+
				"Every fare drop is checked again first.",
				fare.Date(d.airline.today+saleDay).Format("2 January"), saleFare, targetFare)
		}
		d.airline.onSale.Store(onSale)
	}
}
