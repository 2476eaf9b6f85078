package channel

import (
	"fmt"
	"strings"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

// tripName returns, for instance, "LIS to FCO on 9 Jun 2027 and back on 16 Jun 2027".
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

// fareLines returns the sentences about a fare that follow those about its price, one to a line.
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
