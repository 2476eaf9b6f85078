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

// Fares are in dollars, and days count from the start of the demo.
const (
	usualFare, targetFare, saleFare = 240, 150, 129
	firstDay, saleDay, lastDay      = 40, 43, 46
)

// airline is the simulated fare provider.
type airline struct {
	today  fare.Day
	onSale atomic.Bool
}

func (a *airline) prices(search fakeairline.Search) []float64 {
	price := float64(usualFare + 9*(search.Days[0]%7))
	if a.onSale.Load() && search.Days[0] == a.today+saleDay {
		return []float64{saleFare, price}
	}
	return []float64{price, price + 35, price + 80}
}

// simulateProvider replaces any real provider, which gaps of seconds would cost dearly.
func simulateProvider(cfg *config.Flights, url string) {
	cfg.Order, cfg.DailyCap = []string{"serpapi"}, 0
	cfg.SerpAPI = config.SerpAPI{Keys: []config.Secret{fakeairline.Key}, URL: url, Rate: 50}
}

func (d *Demo) watchFlight(ctx context.Context, writer *catalog.Writer, userID uint64) error {
	route, today := fare.NewRoute(fare.Legs("LIS", "FCO", false), schemas.Cabin_CABIN_ECONOMY, 1), d.airline.today
	return writer.PutWatch(ctx, &schemas.Watch{
		Id: catalog.NewWatchID(userID, route.GetId()), UserId: userID, CreatedAtMs: time.Now().UnixMilli(), Item: fare.Subject(route),
		Dates: []*schemas.DayRange{{First: today + firstDay, Last: today + lastDay}}, ExpiresAtMs: fare.End(today + lastDay).UnixMilli(),
		Currency: currency, Target: &schemas.Target{TenThousandths: cents(targetFare * 100).TenThousandths(), Currency: currency},
	})
}

// playFares starts and ends a sale until ctx ends.
func (d *Demo) playFares(ctx context.Context) {
	for retry.Sleep(ctx, 45*time.Second) == nil {
		onSale := !d.airline.onSale.Load()
		if onSale {
			d.say("The airline sells Lisbon to Rome on %s for %d, under the target of %d. Every fare drop is checked again first.",
				fare.Date(d.airline.today+saleDay).Format("2 January"), saleFare, targetFare)
		}
		d.airline.onSale.Store(onSale)
	}
}
