package rows

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

const maxSeats = 1000

var (
	airportCode    = regexp.MustCompile(`^[A-Z]{3}$`)
	legPattern     = regexp.MustCompile(`^\s*(\w+)\s*-\s*(\w+)\s+(\S+)\s*$`)
	wordSeparators = strings.NewReplacer(" ", "_", "-", "_")
)

// IsFare tells a fare from a product, which may well have an origin or legs of its own.
func (f *Fields) IsFare() bool {
	if f[Origin] != "" && f[Destination] != "" && f[DepartureDate] != "" {
		return true
	}
	return f[SKU] == "" && f[URL] == "" && cmp.Or(f[Origin], f[Destination], f[DepartureDate], f[Legs]) != ""
}

func (f *Fields) fareItem() (*schemas.Item, *FieldError) {
	journey, err := f.trip()
	if err != nil {
		return nil, err
	}
	cabin, known := enum.Parse[schemas.Cabin](wordSeparators.Replace(strings.ToLower(cmp.Or(f[Cabin], "economy"))))
	if !known {
		return nil, Cabin.Errorf("%q is not a cabin: use one of %s", f[Cabin], strings.Join(enum.Names[schemas.Cabin](), ", "))
	}
	passengers, err := count(Passengers, cmp.Or(f[Passengers], "1"), 1, fare.MaxPassengers)
	if err != nil {
		return nil, err
	}
	if err := f.checkCurrency(); err != nil {
		return nil, err
	}
	return fare.Item(fare.NewRoute(journey.legs, cabin, passengers), journey.days, strings.ToUpper(f[Currency])), nil
}

// addFare completes the offer of a fare row.
func (f *Fields) addFare(offer *schemas.Offer) (err *FieldError) {
	offer.Fare = &schemas.Fare{Carrier: f[Carrier], FareClass: f[FareClass]}
	if f[SeatsLeft] == "" {
		return nil
	}
	if offer.Fare.SeatsLeft, err = count(SeatsLeft, f[SeatsLeft], 0, maxSeats); offer.GetFare().GetSeatsLeft() == 0 {
		offer.Stock = schemas.Stock_STOCK_OUT
	}
	return err
}

// count also takes 2.0, which is how data frames write a column of whole numbers with blanks.
func count(column Column, text string, least, most int64) (int32, *FieldError) {
	whole, fraction, _ := strings.Cut(strings.Replace(text, ",", ".", 1), ".")
	number, err := strconv.ParseInt(whole, 10, 32)
	if err != nil || number < least || number > most || strings.Trim(fraction, "0") != "" {
		return 0, column.Errorf("%q is not a whole number from %d to %d: correct it, or leave it empty", text, least, most)
	}
	return int32(number), nil
}

// trip is legs with the day of each.
type trip struct {
	legs []*schemas.Leg
	days []fare.Day
}

func (f *Fields) trip() (trip, *FieldError) {
	var t trip
	if f[Legs] == "" {
		err := t.add([3]Column{Origin, Destination, DepartureDate}, f[Origin], f[Destination], f[DepartureDate])
		if err == nil && f[ReturnDate] != "" {
			err = t.add([3]Column{Destination, Origin, ReturnDate}, f[Destination], f[Origin], f[ReturnDate])
		}
		return t, err
	}
	if cmp.Or(f[Origin], f[Destination], f[DepartureDate], f[ReturnDate]) != "" {
		return t, Legs.Errorf("they are the whole trip: leave out origin, destination, departure_date and return_date, or leave out legs")
	}
	for text := range strings.SplitSeq(f[Legs], ";") {
		leg := legPattern.FindStringSubmatch(text)
		if leg == nil || len(t.legs) == fare.MaxLegs {
			return t, Legs.Errorf("%q is not a trip: write up to %d legs as LIS-FCO 2027-06-01; FCO-ATH 2027-06-05", f[Legs], fare.MaxLegs)
		}
		if err := t.add([3]Column{Legs, Legs, Legs}, leg[1], leg[2], leg[3]); err != nil {
			return t, err
		}
	}
	return t, nil
}

// add appends a leg. from names the columns that its three texts came from.
func (t *trip) add(from [3]Column, origin, destination, date string) *FieldError {
	leg := &schemas.Leg{Origin: strings.ToUpper(origin), Destination: strings.ToUpper(destination)}
	at, err := time.Parse(time.DateOnly, date)
	day := fare.DayOf(at)
	switch missing := slices.Index([]string{origin, destination, date}, ""); {
	case missing >= 0:
		return from[missing].Errorf("missing: a fare needs origin, destination and departure_date, or legs")
	case !airportCode.MatchString(leg.GetOrigin()):
		return from[0].Errorf("%q is not an airport: use its three-letter IATA code, such as LIS", origin)
	case !airportCode.MatchString(leg.GetDestination()):
		return from[1].Errorf("%q is not an airport: use its three-letter IATA code, such as LIS", destination)
	case leg.GetOrigin() == leg.GetDestination():
		return from[1].Errorf("the flight starts and ends at %s: correct one of the two", leg.GetOrigin())
	case err != nil:
		return from[2].Errorf("%q is not a date: write it as 2027-06-01", date)
	case at.Before(earliest) || day > fare.LastDay:
		return from[2].Errorf("%s is not between %d and %d: check the year", date, earliest.Year(), fare.Date(fare.LastDay).Year())
	case len(t.days) > 0 && day < t.days[len(t.days)-1]:
		return from[2].Errorf("%s is earlier than the flight before it: correct one of the dates", date)
	}
	t.legs, t.days = append(t.legs, leg), append(t.days, day)
	return nil
}
