package api

import (
	"cmp"
	"strings"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

// maxDaysAhead is two years, which is twice as far ahead as airlines sell.
const maxDaysAhead = 731

// dateSpan is a range of days as a request gives it. Either end may be empty.
type dateSpan struct {
	start, end date
	// The locations say where the ends are in the request, for errors.
	startLocation, endLocation string
}

// newDateSpan returns the span of the request's fields PREFIX_start and PREFIX_end.
func newDateSpan(prefix string, start, end date) dateSpan {
	return dateSpan{start: start, end: end, startLocation: prefix + "_start", endLocation: prefix + "_end"}
}

// parse returns the span's days. An empty end is taken from the fallback.
func (s dateSpan) parse(fallback *schemas.DayRange) (*schemas.DayRange, error) {
	first, startErr := s.start.parse(s.startLocation, fallback.GetFirst())
	last, endErr := s.end.parse(s.endLocation, fallback.GetLast())
	if err := cmp.Or(startErr, endErr); err != nil {
		return nil, err
	}
	if last < first {
		const format = "%s is before %s, %s: give the earlier day as the start"
		startField := s.startLocation[strings.LastIndexByte(s.startLocation, '.')+1:]
		return nil, invalid(s.endLocation, format, dateOf(last), startField, dateOf(first))
	}
	return &schemas.DayRange{First: first, Last: last}, nil
}

// update returns a leg's new range of days. The old range is nil for a new alert.
// Only a date that changes must not be in the past, so a range that has begun can still be edited.
func (s dateSpan) update(old *schemas.DayRange, today fare.Day) (*schemas.DayRange, error) {
	if old == nil {
		if s.start == "" {
			const message = "it is missing: give the first day on which you could fly, as 2027-06-01"
			return nil, invalid(s.startLocation, message)
		}
		s.end = cmp.Or(s.end, s.start)
	}
	days, err := s.parse(old)
	if err != nil {
		return nil, err
	}
	first, last := days.GetFirst(), days.GetLast()
	latestStart := today + maxDaysAhead
	latestEnd := first + catalog.MaxRangeDays - 1
	switch {
	case first < today && (old == nil || first != old.GetFirst()):
		return nil, invalid(s.startLocation, "it is in the past: give %s or later", dateOf(today))
	case last < today && last != old.GetLast():
		return nil, invalid(s.endLocation, "it is in the past: give %s or later", dateOf(today))
	case first > latestStart:
		return nil, invalid(s.startLocation, "it is more than two years ahead: give %s or earlier", dateOf(latestStart))
	case last > latestEnd:
		const format = "a range has at most %d days: give %s or earlier"
		return nil, invalid(s.endLocation, format, catalog.MaxRangeDays, dateOf(latestEnd))
	}
	return days, nil
}
