// Package fakeairline simulates a fare provider that speaks SerpApi's protocol, for tests and the demo.
package fakeairline

import (
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/pricetide/pricetide/internal/flights/fare"
)

// Key is the only key that the simulation accepts.
const Key = "simulated-key"

// Search is one request. Origin and Destination are those of the first leg.
type Search struct {
	Origin, Destination string
	// Days has one for each leg.
	Days []fare.Day
	// Class is 1 for economy, 2 for premium economy, 3 for business and 4 for first.
	Class, Adults, Currency string
}

// SerpAPI is an http.Handler. Name its address in flights.serpapi.url, and Key in flights.serpapi.keys.
type SerpAPI struct {
	// Prices gives a search's fares in major units, or none. Calls never overlap.
	Prices func(Search) []float64

	mu       sync.Mutex
	searches []Search
}

// Searches gives those answered so far, oldest first.
func (s *SerpAPI) Searches() []Search {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.searches)
}

type leg struct {
	From string `json:"departure_id"`
	To   string `json:"arrival_id"`
	Date string `json:"date"`
}

type object = map[string]any

func (s *SerpAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, reply := s.answer(r)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply) // The client has gone.
}

func (s *SerpAPI) answer(r *http.Request) (status int, reply object) {
	if r.FormValue("api_key") != Key {
		return http.StatusUnauthorized, object{"error": "Invalid API key."}
	}
	search, valid := parse(r)
	if !valid {
		return http.StatusBadRequest, object{"error": "Missing or malformed parameter."}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.searches = append(s.searches, search)
	var trips []object
	for _, price := range s.Prices(search) {
		trips = append(trips, object{"price": price, "total_duration": 175, "flights": []object{{
			"departure_airport": object{"id": search.Origin, "time": fare.Date(search.Days[0]).Format(time.DateOnly) + " 07:10"},
			"airline":           "Example Air", "flight_number": "ZZ 812",
		}}})
	}
	reply = object{"search_metadata": object{"status": "Success"}}
	if len(trips) == 0 {
		reply["error"] = "Google Flights hasn't returned any results for this query."
	} else {
		reply["other_flights"] = trips
	}
	return http.StatusOK, reply
}

func parse(r *http.Request) (search Search, valid bool) {
	legs := []leg{{From: r.FormValue("departure_id"), To: r.FormValue("arrival_id"), Date: r.FormValue("outbound_date")}}
	switch r.FormValue("type") {
	case "2":
	case "3":
		if json.Unmarshal([]byte(r.FormValue("multi_city_json")), &legs) != nil || len(legs) == 0 {
			return Search{}, false
		}
	default:
		legs = append(legs, leg{Date: r.FormValue("return_date")})
	}
	search = Search{Origin: legs[0].From, Destination: legs[0].To, Class: r.FormValue("travel_class"), Adults: r.FormValue("adults"), Currency: r.FormValue("currency")}
	for _, l := range legs {
		date, err := time.Parse(time.DateOnly, l.Date)
		if err != nil {
			return Search{}, false
		}
		search.Days = append(search.Days, fare.DayOf(date))
	}
	return search, r.URL.Path == "/search" && r.FormValue("engine") == "google_flights" && search.Origin != "" && search.Destination != ""
}
