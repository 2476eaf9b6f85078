package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

// serpAPI reads Google Flights through SerpApi.
type serpAPI struct{ base string }

type serpReply struct {
	Metadata struct{ Status string } `json:"search_metadata"`
	Error    string
	Best     []serpTrip `json:"best_flights"`
	Other    []serpTrip `json:"other_flights"`
}

type serpTrip struct {
	Price    json.Number
	Duration int32 `json:"total_duration"`
	Flights  []struct {
		Departure struct{ Time string } `json:"departure_airport"`
		Airline   string
		Number    string `json:"flight_number"`
	}
}

type serpLeg struct {
	From string `json:"departure_id"`
	To   string `json:"arrival_id"`
	Date string `json:"date"`
}

var serpClasses = map[schemas.Cabin]string{
	schemas.Cabin_CABIN_ECONOMY: "1", schemas.Cabin_CABIN_PREMIUM_ECONOMY: "2", schemas.Cabin_CABIN_BUSINESS: "3", schemas.Cabin_CABIN_FIRST: "4",
}

func (serpAPI) Serves(Query) bool { return true }

func (s serpAPI) Search(ctx context.Context, call *call, query Query) ([]quote, error) {
	values, err := serpQuery(query)
	if err != nil {
		return nil, err
	}
	values.Set("api_key", call.key.Reveal())
	var reply serpReply
	if err := call.do(ctx, request{base: s.base, path: "/search", query: values, explain: explainSerp}, &reply); err != nil {
		return nil, err
	}
	// A search that finds nothing has an error too, beside this status.
	if reply.Metadata.Status != "Success" {
		return nil, &requestError{trouble: down, text: cmp.Or(reply.Error, "the search did not succeed")}
	}
	var quotes []quote
	for _, trip := range slices.Concat(reply.Best, reply.Other) {
		option := &schemas.FareOption{Price: priceOf(trip.Price.String(), query.Currency), DurationMinutes: trip.Duration}
		if option.GetPrice() == nil {
			continue
		}
		if len(trip.Flights) > 0 {
			first := trip.Flights[0]
			code, _, _ := strings.Cut(first.Number, " ")
			option.Carrier, option.DepartsAt, option.Stops = cmp.Or(code, first.Airline), localMinute(first.Departure.Time), int32(len(trip.Flights)-1)
		}
		quotes = append(quotes, quote{FareOption: option})
	}
	return quotes, nil
}

func serpQuery(query Query) (url.Values, error) {
	route := query.Route
	values := url.Values{
		"engine": {"google_flights"}, "currency": {query.Currency}, "hl": {"en"}, "sort_by": {"2"},
		"travel_class": {serpClasses[route.GetCabin()]}, "adults": {strconv.Itoa(int(route.GetPassengers()))},
		// SerpApi's copy may be an hour old, and would pass for a new reading.
		"no_cache": {"true"},
	}
	legs := make([]serpLeg, len(route.GetLegs()))
	for i, leg := range route.GetLegs() {
		legs[i] = serpLeg{From: leg.GetOrigin(), To: leg.GetDestination(), Date: dateOf(query.Days[i])}
	}
	switch {
	case fare.IsReturn(route):
		values.Set("type", "1")
		values.Set("return_date", legs[1].Date)
	case len(legs) == 1:
		values.Set("type", "2")
	default:
		encoded, err := json.Marshal(legs)
		values.Set("type", "3")
		values.Set("multi_city_json", string(encoded))
		return values, err
	}
	values.Set("departure_id", legs[0].From)
	values.Set("arrival_id", legs[0].To)
	values.Set("outbound_date", legs[0].Date)
	return values, nil
}

func explainSerp(problem *requestError, _ http.Header, body []byte) {
	problem.text = errorText(body)
	if problem.trouble == throttled && strings.Contains(problem.text, "run out of searches") {
		problem.trouble = quotaSpent
	}
}
