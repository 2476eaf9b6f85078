package fare

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/pricetide/pricetide/schemas"
)

// Day counts days from 1970-01-01. It is a date at the airport, in no time zone.
type Day = int32

// LastDay is in the year 2149.
const LastDay Day = math.MaxUint16

const daySeconds = 24 * 60 * 60

// DayOf gives the date of a time in UTC.
func DayOf(at time.Time) Day { return Day(at.Unix() / daySeconds) }

// Date gives the start of a day in UTC.
func Date(day Day) time.Time { return time.Unix(int64(day)*daySeconds, 0).UTC() }

// End gives the time at which a day is over at every airport.
func End(day Day) time.Time { return Date(day + 1).Add(12 * time.Hour) }

// ForgetAt gives the time at which a stage may drop what it knows of a fare: once it has departed, and readings of it have stopped.
func ForgetAt(flight *schemas.Flight, now time.Time) time.Time {
	return End(max(flight.GetDays()[0], DayOf(now)))
}

// Ranges is a range of days for each leg, packed so that it can be compared, be a key, and be stored in a few bytes.
type Ranges string

// RangeSize is the bytes that one leg takes.
const RangeSize = 4

// Pack expects days from zero to LastDay.
func Pack(ranges []*schemas.DayRange) Ranges {
	var packed []byte
	for _, days := range ranges {
		packed = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(packed, uint16(days.GetFirst())), uint16(days.GetLast()))
	}
	return Ranges(packed)
}

// Legs gives the number of ranges.
func (r Ranges) Legs() int { return len(r) / RangeSize }

// Leg gives one range, ends included.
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

// Covers reports whether each leg's day is in its range. A product, with no legs, is covered by no ranges.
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
