package rows

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

var (
	airportCode = regexp.MustCompile(`^[A-Z]{3}$`)
	// legPattern matches "LIS-FCO 2027-06-01".
	legPattern = regexp.MustCompile(`^\s*(\w+)\s*-\s*(\w+)\s+(\S+)\s*$`)
)

// trip is the legs of a fare, and the day of each.
type trip struct {
	legs []*schemas.Leg
	days []fare.Day
}

// cell is a text with the column to name if the text is wrong.
type cell struct {
	column Column
	text   string
}

func (f *Fields) cell(column Column) cell { return cell{column, f[column]} }

// trip reads either the legs column, or the origin, destination and dates.
func (f *Fields) trip() (trip, *FieldError) {
	var t trip
	if f[Legs] == "" {
		err := t.addLeg(f.cell(Origin), f.cell(Destination), f.cell(DepartureDate))
		if err == nil && f[ReturnDate] != "" {
			err = t.addLeg(f.cell(Destination), f.cell(Origin), f.cell(ReturnDate))
		}
		return t, err
	}
	if cmp.Or(f[Origin], f[Destination], f[DepartureDate], f[ReturnDate]) != "" {
		const advice = "leave out origin, destination, departure_date and return_date, or leave out legs"
		return t, Legs.Errorf("they are the whole trip: %s", advice)
	}
	for text := range strings.SplitSeq(f[Legs], ";") {
		leg := legPattern.FindStringSubmatch(text)
		if leg == nil || len(t.legs) == fare.MaxLegs {
			const example = "LIS-FCO 2027-06-01; FCO-ATH 2027-06-05"
			return t, Legs.Errorf("%q is not a trip: write up to %d legs as %s", f[Legs], fare.MaxLegs, example)
		}
		if err := t.addLeg(cell{Legs, leg[1]}, cell{Legs, leg[2]}, cell{Legs, leg[3]}); err != nil {
			return t, err
		}
	}
	return t, nil
}

func (t *trip) addLeg(origin, destination, date cell) *FieldError {
	for _, part := range [...]cell{origin, destination, date} {
		if part.text == "" {
			return part.column.Errorf("missing: a fare needs origin, destination and departure_date, or legs")
		}
	}
	for _, airport := range [...]cell{origin, destination} {
		if !airportCode.MatchString(strings.ToUpper(airport.text)) {
			const advice = "use its three-letter IATA code, such as LIS"
			return airport.column.Errorf("%q is not an airport: %s", airport.text, advice)
		}
	}
	leg := &schemas.Leg{Origin: strings.ToUpper(origin.text), Destination: strings.ToUpper(destination.text)}
	at, err := time.Parse(time.DateOnly, date.text)
	day := fare.DayOf(at)
	switch {
	case leg.GetOrigin() == leg.GetDestination():
		return destination.column.Errorf("the flight starts and ends at %s: correct one of the two", leg.GetOrigin())
	case err != nil:
		return date.column.Errorf("%q is not a date: write it as 2027-06-01", date.text)
	case at.Before(earliest) || day > fare.LastDay:
		firstYear, lastYear := earliest.Year(), fare.Date(fare.LastDay).Year()
		return date.column.Errorf("%s is not between %d and %d: check the year", date.text, firstYear, lastYear)
	case len(t.days) > 0 && day < t.days[len(t.days)-1]:
		return date.column.Errorf("%s is earlier than the flight before it: correct one of the dates", date.text)
	}
	t.legs = append(t.legs, leg)
	t.days = append(t.days, day)
	return nil
}
