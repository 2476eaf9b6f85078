package api

import (
	"cmp"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/view/warehouse"
	"github.com/pricetide/pricetide/schemas"
)

type routeRequest struct {
	OnBehalf
	Origin         string `path:"origin" doc:"The IATA code of an airport or city, in any letter case."`
	Destination    string `path:"destination"`
	DepartureStart date   `query:"departure_start" doc:"Without it, or its end, the range is open on that side."`
	DepartureEnd   date   `query:"departure_end"`
	ReturnStart    date   `query:"return_start" doc:"This or return_end asks for return trips."`
	ReturnEnd      date   `query:"return_end"`
	CabinClass     string `query:"cabin_class" doc:"economy (the default), premium_economy, business or first."`
	Passengers     int32  `query:"passengers" minimum:"1" maximum:"9" default:"1"`
	Currency       string `query:"currency" doc:"By default, the one in which these fares were last seen."`
	LookbackDays   int    `query:"lookback_days" minimum:"1" maximum:"36500" default:"30" doc:"Counted back from the last day on which one of these fares was seen."`
}

func (r *routeRequest) parse() (*schemas.Route, warehouse.RouteQuery, error) {
	returning := r.ReturnStart != "" || r.ReturnEnd != ""
	leg, badLeg := Airports{Origin: r.Origin, Destination: r.Destination}.leg("path")
	cabin, badCabin := parseCabin("query.cabin_class", r.CabinClass)
	currency, badCurrency := parseCurrency("query.currency", r.Currency)
	dates, badDates := r.dates(returning)
	route := fare.NewRoute(fare.Legs(leg.GetOrigin(), leg.GetDestination(), returning), cabin, r.Passengers)
	return route, warehouse.RouteQuery{RouteID: route.GetId(), Dates: dates, Currency: currency}, cmp.Or(badLeg, badCabin, badCurrency, badDates)
}

// dates may be in the past, where history is.
func (r *routeRequest) dates(returning bool) ([]*schemas.DayRange, error) {
	anyDay := &schemas.DayRange{Last: fare.LastDay}
	out, err := span{r.DepartureStart, r.DepartureEnd, "query.departure_start", "query.departure_end"}.parse(anyDay)
	if err != nil || !returning {
		return []*schemas.DayRange{out}, err
	}
	back, err := span{r.ReturnStart, r.ReturnEnd, "query.return_start", "query.return_end"}.parse(anyDay)
	if err == nil && back.GetLast() < out.GetFirst() {
		err = invalid("query.return_end", "it is before departure_start: give %s or later", dateOf(out.GetFirst()))
	}
	return []*schemas.DayRange{out, back}, err
}
