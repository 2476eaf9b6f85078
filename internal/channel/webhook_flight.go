package channel

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

// flight holds the keys that a webhook's notification has for a fare, beyond those that it has for any price.
type flight struct {
	AlertID       string  `json:"alert_id"`
	Origin        string  `json:"origin"`
	Destination   string  `json:"destination"`
	DepartureDate *string `json:"departure_date"`
	ReturnDate    *string `json:"return_date"`
	Legs          []leg   `json:"legs"`
	CabinClass    string  `json:"cabin_class"`
	Passengers    int32   `json:"passengers"`
	Carrier       string  `json:"carrier"`
	FareClass     string  `json:"fare_class"`
	SeatsLeft     *int32  `json:"seats_left"`
	Advice        *advice `json:"advice"`
}

type leg struct {
	Origin      string `json:"origin"`
	Destination string `json:"destination"`
	// Date is nil in a notice about a whole route.
	Date *string `json:"date"`
}

type advice struct {
	Recommendation string   `json:"recommendation"`
	Confidence     *float64 `json:"confidence"`
}

func flightOf(alert *schemas.Alert) *flight {
	trip, terms := alert.GetItem().GetFlight(), alert.GetOffer().GetFare()
	route := trip.GetRoute()
	f := &flight{
		AlertID:    ident.Format(alert.GetWatchId()),
		Legs:       legsOf(trip, time.DateOnly),
		CabinClass: enum.Name(route.GetCabin()),
		Passengers: route.GetPassengers(),
		Carrier:    terms.GetCarrier(),
		FareClass:  terms.GetFareClass(),
	}
	if len(f.Legs) > 0 {
		first := f.Legs[0]
		f.Origin = first.Origin
		f.Destination = first.Destination
		f.DepartureDate = first.Date
	}
	if fare.IsReturn(route) {
		f.ReturnDate = f.Legs[1].Date
	}
	if seats := terms.GetSeatsLeft(); seats > 0 {
		f.SeatsLeft = &seats
	}
	if given := alert.GetAdvice(); given != nil {
		f.Advice = &advice{Recommendation: enum.Name(given.GetRecommendation())}
		if given.GetRecommendation() != schemas.Recommendation_RECOMMENDATION_NOT_ENOUGH_HISTORY {
			f.Advice.Confidence = new(given.GetConfidence())
		}
	}
	return f
}

func legsOf(trip *schemas.Flight, dateLayout string) []leg {
	legs := make([]leg, len(trip.GetRoute().GetLegs()))
	for i, one := range trip.GetRoute().GetLegs() {
		legs[i] = leg{Origin: one.GetOrigin(), Destination: one.GetDestination()}
		if i < len(trip.GetDays()) {
			legs[i].Date = new(fare.Date(trip.GetDays()[i]).Format(dateLayout))
		}
	}
	return legs
}
