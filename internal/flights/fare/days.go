package fare

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/pricetide/pricetide/schemas"
)

// Day counts days from 1970-01-01. It is a date at the airport, in no time zone.
type Day = int32

// LastDay is the latest day that Ranges can hold. It is in the year 2149.
const LastDay Day = math.MaxUint16

const (
	daySeconds = 24 * 60 * 60
	// westernmostLag is how far the last time zone is behind UTC.
	westernmostLag = 12 * time.Hour
)

// DayOf returns the date of a time in UTC.
func DayOf(at time.Time) Day { return Day(at.Unix() / daySeconds) }

// Date returns the start of a day in UTC.
func Date(day Day) time.Time { return time.Unix(int64(day)*daySeconds, 0).UTC() }

// End returns the time at which a day is over at every airport.
func End(day Day) time.Time { return Date(day + 1).Add(westernmostLag) }

// ForgetAt returns the time at which a stage may drop what it knows of a fare:
// once the flight has departed, and readings of it have stopped.
func ForgetAt(flight *schemas.Flight, now time.Time) time.Time {
	return End(max(flight.GetDays()[0], DayOf(now)))
}

// Ranges is a range of days for each leg. It is packed into a string so that it is comparable, can be a map key,
// and takes only a few bytes to store.
type Ranges string

// RangeSize is the bytes that one leg takes.
const RangeSize = 4

// Pack packs one range for each leg. It expects days from zero to LastDay.
func Pack(ranges []*schemas.DayRange) Ranges {
	var packed []byte
	for _, days := range ranges {
		packed = binary.BigEndian.AppendUint16(packed, uint16(days.GetFirst()))
		packed = binary.BigEndian.AppendUint16(packed, uint16(days.GetLast()))
	}
	return Ranges(packed)
}

// Legs returns the number of ranges.
func (r Ranges) Legs() int { return len(r) / RangeSize }

// Leg returns one range, ends included.
func (r Ranges) Leg(index int) (first, last Day) {
	at := index * RangeSize
	return Day(r[at])<<8 | Day(r[at+1]), Day(r[at+2])<<8 | Day(r[at+3])
}

// Unpack undoes Pack.
func (r Ranges) Unpack() []*schemas.DayRange {
	var ranges []*schemas.DayRange
	for leg := range r.Legs() {
		first, last := r.Leg(leg)
		ranges = append(ranges, &schemas.DayRange{First: first, Last: last})
	}
	return ranges
}

// Covers reports whether each leg's day is in its range. Empty Ranges cover a product, which has no days.
func (r Ranges) Covers(days []Day) bool {
	if len(days) != r.Legs() {
		return false
	}
	for leg, day := range days {
		if first, last := r.Leg(leg); day < first || day > last {
			return false
		}
	}
	return true
}
