package api

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

// maxDaysAhead is twice as far as airlines sell.
const maxDaysAhead = 731

// date is a day, written as 2027-06-01. Empty is null.
type date string

func dateOf(day fare.Day) date { return date(fare.Date(day).Format(time.DateOnly)) }

func (d date) MarshalJSON() ([]byte, error) { return json.Marshal(textOrNull(string(d))) }

// Schema names no format, so that parse gets to refuse a bad date in its own words.
func (date) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Nullable: true, Examples: []any{"2027-06-01"}}
}

// parse gives the fallback for an empty date.
func (d date) parse(location string, fallback fare.Day) (fare.Day, error) {
	if d == "" {
		return fallback, nil
	}
	at, err := time.Parse(time.DateOnly, strings.TrimSpace(string(d)))
	if err != nil {
		return 0, invalid(location, "%.40q is not a date: write year, month and day, as 2027-06-01", string(d))
	}
	return fare.DayOf(at), nil
}

// Departure is the days on which a leg may depart.
type Departure struct {
	DepartureDateStart date `json:"departure_date_start,omitempty"`
	DepartureDateEnd   date `json:"departure_date_end,omitempty" doc:"Included. A new alert without it is for one day."`
}

func departureOf(days *schemas.DayRange) Departure {
	return Departure{dateOf(days.GetFirst()), dateOf(days.GetLast())}
}

func (d Departure) span(part string) span {
	return span{d.DepartureDateStart, d.DepartureDateEnd, part + ".departure_date_start", part + ".departure_date_end"}
}

type tripLeg struct {
	Airports
	Departure
}

// TripDates is when a trip may be made, in one of three spellings.
type TripDates struct {
	Departure
	ReturnDateStart date      `json:"return_date_start,omitempty" doc:"Makes it a return trip."`
	ReturnDateEnd   date      `json:"return_date_end,omitempty"`
	Month           string    `json:"month,omitempty" doc:"Such as 2027-06, in place of the departure dates: the cheapest day of that month."`
	Legs            []tripLeg `json:"legs,omitempty" maxItems:"6" doc:"A trip of several legs, in place of the other airports and dates. It fires on the total."`
}

func (t TripDates) returns() bool { return t.ReturnDateStart != "" || t.ReturnDateEnd != "" }

// ranges changes the dates of a watch, which has none if it is new. What is left out stays.
func (t TripDates) ranges(watch *schemas.Watch, today fare.Day) ([]*schemas.DayRange, error) {
	route := watch.GetItem().GetFlight().GetRoute()
	spans, err := t.spans(route, today)
	if err != nil {
		return nil, err
	}
	ranges := make([]*schemas.DayRange, len(route.GetLegs()))
	copy(ranges, watch.GetDates())
	for leg, span := range spans {
		if ranges[leg], err = span.change(ranges[leg], today); err != nil {
			return nil, err
		}
		if leg > 0 && ranges[leg].GetFirst() < ranges[leg-1].GetFirst() {
			return nil, invalid(span.startAt, "it is before the departure that it follows: give %s or later", dateOf(ranges[leg-1].GetFirst()))
		}
	}
	return ranges, nil
}

// spans gives one for each of the route's legs.
func (t TripDates) spans(route *schemas.Route, today fare.Day) ([]span, error) {
	spans := make([]span, len(route.GetLegs()))
	for i := range spans {
		spans[i] = Departure{}.span(legLocation(i))
	}
	if len(t.Legs) > 0 {
		for i, leg := range t.Legs[:min(len(spans), len(t.Legs))] {
			spans[i] = leg.span(legLocation(i))
		}
		return spans, t.checkLegs(route)
	}
	switch {
	case fare.IsReturn(route):
		spans[1] = span{t.ReturnDateStart, t.ReturnDateEnd, "body.return_date_start", "body.return_date_end"}
	case t.returns():
		return nil, invalid("body.return_date_start", "this alert is not on a return trip: create another that is")
	}
	var err error
	spans[0], err = t.outbound(today)
	return spans, err
}

func (t TripDates) checkLegs(route *schemas.Route) error {
	if t.Departure != (Departure{}) || t.returns() || t.Month != "" {
		return invalid("body.legs", "each leg has its own dates: leave out the other dates and month, or legs")
	}
	legs, err := parseLegs(t.Legs)
	if err == nil && !slices.Equal(convert(legs, airportsOf), convert(route.GetLegs(), airportsOf)) {
		return invalid("body.legs", "only the dates can change: give the legs %s, or create another alert", fare.Name(route))
	}
	return err
}

// outbound reads a month as those of its days that are left.
func (t TripDates) outbound(today fare.Day) (span, error) {
	const location = "body.month"
	if t.Month == "" {
		return t.span("body"), nil
	}
	if t.Departure != (Departure{}) {
		return span{}, invalid(location, "it stands for the departure dates: give one or the other")
	}
	month, err := time.Parse("2006-01", strings.TrimSpace(t.Month))
	if err != nil {
		return span{}, invalid(location, "%.40q is not a month: write year and month, as 2027-06", t.Month)
	}
	last := fare.DayOf(month.AddDate(0, 1, -1))
	return span{dateOf(min(max(fare.DayOf(month), today), last)), dateOf(last), location, location}, nil
}

// span is a range of days as a request spells it, with the locations of its ends.
type span struct {
	start, end     date
	startAt, endAt string
}

// parse takes what is left out from the fallback.
func (s span) parse(fallback *schemas.DayRange) (*schemas.DayRange, error) {
	first, badStart := s.start.parse(s.startAt, fallback.GetFirst())
	last, badEnd := s.end.parse(s.endAt, fallback.GetLast())
	if err := cmp.Or(badStart, badEnd); err != nil {
		return nil, err
	}
	if last < first {
		return nil, invalid(s.endAt, "%s is before %s, %s: give the earlier day as the start", dateOf(last), s.startName(), dateOf(first))
	}
	return &schemas.DayRange{First: first, Last: last}, nil
}

func (s span) startName() string { return s.startAt[strings.LastIndexByte(s.startAt, '.')+1:] }

// change gives a watch's new range. Only a date that changes must be in the future, so a range that has begun can be edited.
func (s span) change(old *schemas.DayRange, today fare.Day) (*schemas.DayRange, error) {
	if old == nil {
		if s.start == "" {
			return nil, invalid(s.startAt, "it is missing: give the first day on which you could fly, as 2027-06-01")
		}
		s.end = cmp.Or(s.end, s.start)
	}
	days, err := s.parse(old)
	if err != nil {
		return nil, err
	}
	first, last := days.GetFirst(), days.GetLast()
	switch {
	case first < today && (old == nil || first != old.GetFirst()):
		return nil, invalid(s.startAt, "it is in the past: give %s or later", dateOf(today))
	case last < today && last != old.GetLast():
		return nil, invalid(s.endAt, "it is in the past: give %s or later", dateOf(today))
	case first > today+maxDaysAhead:
		return nil, invalid(s.startAt, "it is more than two years ahead: give %s or earlier", dateOf(today+maxDaysAhead))
	case last-first >= catalog.MaxRangeDays:
		return nil, invalid(s.endAt, "a range has at most %d days: give %s or earlier", catalog.MaxRangeDays, dateOf(first+catalog.MaxRangeDays-1))
	}
	return days, nil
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
		shown.ReturnDateStart, shown.ReturnDateEnd = dateOf(ranges[1].GetFirst()), dateOf(ranges[1].GetLast())
	}
	return shown
}
