package api

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

var airportCode = regexp.MustCompile(`^[A-Za-z]{3}$`)

// Airports are the ends of a leg.
type Airports struct {
	Origin      string `json:"origin,omitempty" doc:"The IATA code of an airport or city, in any letter case."`
	Destination string `json:"destination,omitempty"`
}

// leg reads the codes in a part of a request, such as "body" or "path".
func (a Airports) leg(part string) (*schemas.Leg, error) {
	origin, badOrigin := parseAirport(part+".origin", a.Origin)
	destination, badDestination := parseAirport(part+".destination", a.Destination)
	if err := cmp.Or(badOrigin, badDestination); err != nil {
		return nil, err
	}
	if origin == destination {
		return nil, invalid(part+".destination", "it is the same as origin: give two different airports")
	}
	return &schemas.Leg{Origin: origin, Destination: destination}, nil
}

func parseAirport(location, text string) (string, error) {
	code := strings.TrimSpace(text)
	if !airportCode.MatchString(code) {
		return "", invalid(location, "%.20q is not an IATA code: give three letters, such as LIS", text)
	}
	return strings.ToUpper(code), nil
}

// parseCabin takes "Premium Economy" as well. The default is economy.
func parseCabin(location, text string) (schemas.Cabin, error) {
	name := strings.NewReplacer(" ", "_", "-", "_").Replace(strings.TrimSpace(text))
	cabin, known := enum.Parse[schemas.Cabin](cmp.Or(name, "economy"))
	if !known {
		return 0, invalid(location, "%.40q is not a cabin: use one of %s", text, strings.Join(enum.Names[schemas.Cabin](), ", "))
	}
	return cabin, nil
}

// parseCurrency gives a code in capitals, or none for none.
func parseCurrency(location, text string) (string, error) {
	target, err := schemas.ParseTarget("1", strings.TrimSpace(text))
	if err != nil {
		return "", invalid(location, "%v", err)
	}
	return target.GetCurrency(), nil
}

// Trip is what an alert is on. It cannot be changed later.
type Trip struct {
	Airports
	CabinClass string `json:"cabin_class,omitempty" doc:"economy (the default), premium_economy, business or first."`
	Passengers *int32 `json:"passengers,omitempty" minimum:"1" maximum:"9" doc:"One by default. Prices are for the whole party."`
}

// route takes its shape from the dates: one way, there and back, or several legs.
func (t Trip) route(dates TripDates) (*schemas.Route, error) {
	legs, badLegs := t.legs(dates)
	cabin, badCabin := parseCabin("body.cabin_class", t.CabinClass)
	return fare.NewRoute(legs, cabin, *cmp.Or(t.Passengers, new(int32(1)))), cmp.Or(badLegs, badCabin)
}

func (t Trip) legs(dates TripDates) ([]*schemas.Leg, error) {
	if len(dates.Legs) == 0 {
		leg, err := t.leg("body")
		return fare.Legs(leg.GetOrigin(), leg.GetDestination(), dates.returns()), err
	}
	if t.Airports != (Airports{}) {
		return nil, invalid("body.legs", "each leg names its own airports: leave out origin and destination, or legs")
	}
	return parseLegs(dates.Legs)
}

func parseLegs(given []tripLeg) (legs []*schemas.Leg, err error) {
	legs = make([]*schemas.Leg, len(given))
	for i, leg := range given {
		if legs[i], err = leg.leg(legLocation(i)); err != nil {
			return nil, err
		}
	}
	return legs, nil
}

func legLocation(index int) string { return fmt.Sprintf("body.legs[%d]", index) }

// Route is a trip without its dates, as the API shows it.
type Route struct {
	Origin      string               `json:"origin"`
	Destination string               `json:"destination" doc:"Where a return trip turns, or any other ends."`
	CabinClass  named[schemas.Cabin] `json:"cabin_class"`
	Passengers  int32                `json:"passengers"`
}

func routeOf(route *schemas.Route) Route {
	legs := route.GetLegs()
	last := legs[len(legs)-1]
	if fare.IsReturn(route) {
		last = legs[0]
	}
	return Route{Origin: legs[0].GetOrigin(), Destination: last.GetDestination(), CabinClass: nameOf(route.GetCabin()), Passengers: route.GetPassengers()}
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

func airportsOf(leg *schemas.Leg) Airports {
	return Airports{Origin: leg.GetOrigin(), Destination: leg.GetDestination()}
}
