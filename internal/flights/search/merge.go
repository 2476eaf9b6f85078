// Package search decides which dates of a route are searched. Its functions are pure.
package search

import (
	"cmp"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

// Search is every trip, in one currency, whose legs depart within their ranges and in order.
type Search struct {
	Currency string
	Dates    fare.Ranges
}

// MarshalText keeps the ranges, which are raw bytes, whole in JSON.
func (s Search) MarshalText() ([]byte, error) {
	return hex.AppendEncode(nil, []byte(s.Currency+string(s.Dates))), nil
}

// UnmarshalText undoes MarshalText.
func (s *Search) UnmarshalText(text []byte) error {
	packed, err := hex.AppendDecode(nil, text)
	*s = Unpack(string(packed))
	return err
}

// Unpack reads a currency of three letters, if there is one, followed by ranges.
func Unpack(packed string) Search {
	dates := len(packed) % fare.RangeSize
	return Search{Currency: packed[:dates], Dates: fare.Ranges(packed[dates:])}
}

// Merge gives searches that hold each wanted trip once, and none that departs before today.
// They are ordered by currency, then date. An empty currency is taken as the usual one.
func Merge(wanted []Search, usual string, today fare.Day) []Search {
	current := make([]Search, 0, len(wanted))
	for _, want := range wanted {
		if dates, possible := trim(want.Dates, today); possible {
			current = append(current, Search{Currency: cmp.Or(want.Currency, usual), Dates: dates})
		}
	}
	return Without(current, nil)
}

// Without gives merged searches for the trips that are in searches and not in known.
func Without(searches, known []Search) []Search {
	var left []Search
	include, exclude := byCurrency(searches), byCurrency(known)
	for _, currency := range slices.Sorted(maps.Keys(include)) {
		s := sweeper{steps: maxSteps}
		merged := s.sweep(include[currency], exclude[currency])
		if s.steps < 0 {
			merged = slices.DeleteFunc(distinct(include[currency]), func(dates fare.Ranges) bool { return slices.Contains(exclude[currency], dates) })
		}
		for _, dates := range merged {
			if dates, possible := trim(dates, 0); possible {
				left = append(left, Search{Currency: currency, Dates: dates})
			}
		}
	}
	return left
}

// Covers reports whether one of the searches holds a trip.
func Covers(searches []Search, trip Trip) bool {
	return slices.ContainsFunc(searches, func(s Search) bool { return s.Currency == trip.Currency && s.Dates.Covers(trip.Days) })
}

func byCurrency(searches []Search) map[string][]fare.Ranges {
	grouped := map[string][]fare.Ranges{}
	for _, s := range searches {
		grouped[s.Currency] = append(grouped[s.Currency], s.Dates)
	}
	return grouped
}

// trim drops the days that are past, or on which a leg would have to leave before the one before it.
func trim(dates fare.Ranges, today fare.Day) (trimmed fare.Ranges, possible bool) {
	legs := dates.Unpack()
	earliest, latest := today, fare.LastDay
	for i, leg := range legs {
		mirror := legs[len(legs)-1-i]
		earliest, latest = max(earliest, leg.GetFirst()), min(latest, mirror.GetLast())
		leg.First, mirror.Last = earliest, latest
	}
	return fare.Pack(legs), !slices.ContainsFunc(legs, func(leg *schemas.DayRange) bool { return leg.GetFirst() > leg.GetLast() })
}

// maxSteps bounds a sweep, since the union of ranges on many legs can have vastly more
// parts than there are ranges. Past it they stay unmerged, and Plan skips the repeats.
const maxSteps = 20_000_000

type sweeper struct{ steps int }

// sweep cuts the first leg wherever a range begins or ends, merges the later legs
// within each slice, and joins neighbouring slices as far as those are the same.
func (s *sweeper) sweep(include, exclude []fare.Ranges) []fare.Ranges {
	if len(include) == 0 || include[0].Legs() == 0 {
		if len(exclude) > 0 {
			return nil
		}
		return include[:min(len(include), 1)]
	}
	include, exclude = distinct(include), distinct(exclude)
	var merged []fare.Ranges
	began := map[fare.Ranges]fare.Day{} // The later legs of each open search, and its first day.
	for _, day := range cuts(slices.Concat(include, exclude)) {
		if s.steps -= len(include) + len(exclude) + len(began); s.steps < 0 {
			return nil
		}
		open := map[fare.Ranges]fare.Day{}
		for _, later := range s.sweep(laterLegs(include, day), laterLegs(exclude, day)) {
			open[later] = day
		}
		for later, first := range began {
			if _, continues := open[later]; continues {
				open[later] = first
			} else {
				merged = append(merged, fare.Pack([]*schemas.DayRange{{First: first, Last: day - 1}})+later)
			}
		}
		began = open
	}
	slices.Sort(merged)
	return merged
}

func distinct[E cmp.Ordered](values []E) []E {
	slices.Sort(values)
	return slices.Compact(values)
}

// cuts gives the days on which a first leg's range begins, or has just ended.
func cuts(ranges []fare.Ranges) []fare.Day {
	days := make([]fare.Day, 0, 2*len(ranges))
	for _, dates := range ranges {
		first, last := dates.Leg(0)
		days = append(days, first, last+1)
	}
	return distinct(days)
}

// laterLegs gives the other legs of the ranges whose first leg includes a day.
func laterLegs(ranges []fare.Ranges, day fare.Day) []fare.Ranges {
	var later []fare.Ranges
	for _, dates := range ranges {
		if first, last := dates.Leg(0); first <= day && day <= last {
			later = append(later, dates[fare.RangeSize:])
		}
	}
	return later
}
