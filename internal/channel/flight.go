package channel

import (
	"fmt"
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

// flight is what a webhook says of a fare, beyond what it says of any price.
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
		AlertID: ident.Format(alert.GetWatchId()), Legs: legsOf(trip, time.DateOnly), CabinClass: enum.Name(route.GetCabin()), Passengers: route.GetPassengers(),
		Carrier: terms.GetCarrier(), FareClass: terms.GetFareClass(),
	}
	if len(f.Legs) > 0 {
		f.Origin, f.Destination, f.DepartureDate = f.Legs[0].Origin, f.Legs[0].Destination, f.Legs[0].Date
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

// tripName gives, for instance, "LIS to FCO on 9 Jun 2027 and back on 16 Jun 2027".
func tripName(trip *schemas.Flight) string {
	var names []string
	for i, one := range legsOf(trip, "2 Jan 2006") {
		name := one.Origin + " to " + one.Destination
		if i == 1 && fare.IsReturn(trip.GetRoute()) {
			name = "back"
		}
		if one.Date != nil {
			name += " on " + *one.Date
		}
		names = append(names, name)
	}
	return strings.Join(names, " and ")
}

// fareLines end a fare's paragraph.
func fareLines(alert *schemas.Alert) string {
	var text strings.Builder
	route, terms := alert.GetItem().GetFlight().GetRoute(), alert.GetOffer().GetFare()
	party := "one passenger"
	if count := route.GetPassengers(); count > 1 {
		party = fmt.Sprintf("%d passengers together", count)
	}
	fmt.Fprintf(&text, "The price is for %s, in %s", party, strings.ReplaceAll(enum.Name(route.GetCabin()), "_", " "))
	if class := label(terms.GetFareClass()); class != "" {
		fmt.Fprintf(&text, " (%s)", class)
	}
	if carrier := label(terms.GetCarrier()); carrier != "" {
		fmt.Fprintf(&text, ", with %s", carrier)
	}
	text.WriteString(".\n")
	if seats := terms.GetSeatsLeft(); seats > 0 {
		fmt.Fprintf(&text, "Seats left: %d.\n", seats)
	}
	switch given := alert.GetAdvice(); given.GetRecommendation() {
	case schemas.Recommendation_RECOMMENDATION_BUY:
		fmt.Fprintf(&text, "Advice: buy now (%.0f%% confident).\n", 100*given.GetConfidence())
	case schemas.Recommendation_RECOMMENDATION_WAIT:
		fmt.Fprintf(&text, "Advice: wait, as it may fall further (%.0f%% confident).\n", 100*given.GetConfidence())
	case schemas.Recommendation_RECOMMENDATION_NOT_ENOUGH_HISTORY:
		text.WriteString("There is not enough history to say whether to buy or wait.\n")
	case schemas.Recommendation_RECOMMENDATION_UNSPECIFIED:
	}
	fmt.Fprintf(&text, "Seen on %s.\n", seenAt(alert))
	return text.String()
}
