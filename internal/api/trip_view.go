package api

import (
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

// Route is a trip without its dates, as the API shows it.
type Route struct {
	Origin      string                  `json:"origin"`
	Destination string                  `json:"destination" doc:"Where a return trip turns, or any other ends."`
	CabinClass  enumName[schemas.Cabin] `json:"cabin_class"`
	Passengers  int32                   `json:"passengers"`
}

func routeOf(route *schemas.Route) Route {
	legs := route.GetLegs()
	last := legs[len(legs)-1]
	if fare.IsReturn(route) {
		last = legs[0]
	}
	return Route{
		Origin:      legs[0].GetOrigin(),
		Destination: last.GetDestination(),
		CabinClass:  nameOf(route.GetCabin()),
		Passengers:  route.GetPassengers(),
	}
}

// Schedule is the days of one fare.
type Schedule struct {
	DepartureDate date      `json:"departure_date"`
	ReturnDate    date      `json:"return_date" doc:"Null unless it is a return trip."`
	Legs          []legDate `json:"legs" nullable:"false"`
}

type legDate struct {
	Airports
	Date date `json:"date"`
}

func scheduleOf(route *schemas.Route, days []fare.Day) Schedule {
	shown := Schedule{DepartureDate: dateOf(days[0])}
	for i, leg := range route.GetLegs() {
		shown.Legs = append(shown.Legs, legDate{airportsOf(leg), dateOf(days[i])})
	}
	if fare.IsReturn(route) {
		shown.ReturnDate = dateOf(days[1])
	}
	return shown
}

// Ranges is when a trip may be made, as the API shows it.
type Ranges struct {
	Departure
	ReturnDateStart date      `json:"return_date_start" doc:"Null unless it is a return trip."`
	ReturnDateEnd   date      `json:"return_date_end"`
	Legs            []tripLeg `json:"legs" nullable:"false"`
}

func rangesOf(route *schemas.Route, ranges []*schemas.DayRange) Ranges {
	shown := Ranges{Departure: departureOf(ranges[0])}
	for i, leg := range route.GetLegs() {
		shown.Legs = append(shown.Legs, tripLeg{airportsOf(leg), departureOf(ranges[i])})
	}
	if fare.IsReturn(route) {
		shown.ReturnDateStart = dateOf(ranges[1].GetFirst())
		shown.ReturnDateEnd = dateOf(ranges[1].GetLast())
	}
	return shown
}

func departureOf(days *schemas.DayRange) Departure {
	return Departure{dateOf(days.GetFirst()), dateOf(days.GetLast())}
}

func airportsOf(leg *schemas.Leg) Airports {
	return Airports{Origin: leg.GetOrigin(), Destination: leg.GetDestination()}
}
