package api

import (
	"cmp"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/flights/fareboard"
	"github.com/pricetide/pricetide/internal/view/warehouse"
)

type calendarDay struct {
	DepartureDate date       `json:"departure_date"`
	ReturnDate    date       `json:"return_date" doc:"The cheapest for this departure. Null for one way."`
	Price         amount     `json:"price"`
	Carrier       *string    `json:"carrier"`
	SeenAt        *time.Time `json:"seen_at"`
	Cheapest      bool       `json:"cheapest" doc:"It has current_price."`
}

// bookable takes fares in order of date, and gives the best for each departure that is still to come.
func bookable(fares []warehouse.CurrentFare, now time.Time) []warehouse.CurrentFare {
	var days []warehouse.CurrentFare
	for _, fare := range fares {
		switch last := len(days) - 1; {
		case fareboard.HasDeparted(fare.Days, now) || !fare.Offer.Buyable():
		case last < 0 || days[last].Days[0] != fare.Days[0]:
			days = append(days, fare)
		case byWorth(now)(fare, days[last]) < 0:
			days[last] = fare
		}
	}
	return days
}

// byWorth puts the cheapest first but, as an alert does, a fare that has long gone unseen last.
func byWorth(now time.Time) func(a, b warehouse.CurrentFare) int {
	age := func(fare warehouse.CurrentFare) int {
		if now.Sub(fare.SeenAt) > fareboard.FareLife {
			return 1
		}
		return 0
	}
	return func(a, b warehouse.CurrentFare) int {
		return cmp.Or(age(a)-age(b), cmp.Compare(a.Offer.GetPrice().GetMinor(), b.Offer.GetPrice().GetMinor()))
	}
}

// calendarOf also gives the best of the days, of which there must be some.
func calendarOf(days []warehouse.CurrentFare, now time.Time) ([]calendarDay, warehouse.CurrentFare) {
	best := slices.MinFunc(days, byWorth(now))
	return convert(days, func(fare warehouse.CurrentFare) calendarDay {
		day := calendarDay{
			DepartureDate: dateOf(fare.Days[0]),
			Price:         amountOf(fare.Offer.GetPrice()),
			Carrier:       textOrNull(fare.Offer.GetFare().GetCarrier()),
			SeenAt:        timeOrNull(fare.SeenAt),
			Cheapest:      byWorth(now)(fare, best) == 0,
		}
		if len(fare.Days) > 1 {
			day.ReturnDate = dateOf(fare.Days[1])
		}
		return day
	}), best
}
