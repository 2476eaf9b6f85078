package search

import (
	"math"
	"slices"

	"github.com/pricetide/pricetide/internal/flights/fare"
)

// numbering numbers the trips of some searches without listing them, since six legs can make 10^15 trips.
type numbering struct {
	searches []Search
	starts   []uint64 // The number of each search's first trip.
	count    uint64
}

func newNumbering(searches []Search) numbering {
	var n numbering
	for _, s := range searches {
		if trips := countTrips(s.Dates).from(0, 0); trips > 0 && trips < math.MaxInt64-n.count {
			n.searches = append(n.searches, s)
			n.starts = append(n.starts, n.count)
			n.count += trips
		}
	}
	return n
}

// trip returns the trip with a number.
func (n numbering) trip(index uint64) Trip {
	at, exact := slices.BinarySearch(n.starts, index)
	if !exact {
		at--
	}
	index -= n.starts[at]
	c := countTrips(n.searches[at].Dates)
	days := make([]fare.Day, c.dates.Legs())
	var day fare.Day
	for leg := range days {
		first, _ := c.dates.Leg(leg)
		for day = max(day, first); index >= c.from(leg+1, day); day++ {
			index -= c.from(leg+1, day)
		}
		days[leg] = day
	}
	return Trip{Currency: n.searches[at].Currency, Days: days}
}

// tripCounts holds the number of ways to finish a trip with its legs in order.
type tripCounts struct {
	dates  fare.Ranges
	counts [][]uint64 // By leg, then by day within its range.
}

func countTrips(dates fare.Ranges) tripCounts {
	c := tripCounts{dates: dates, counts: make([][]uint64, dates.Legs())}
	for leg := dates.Legs() - 1; leg >= 0; leg-- {
		first, last := dates.Leg(leg)
		c.counts[leg] = make([]uint64, last-first+1)
		for day := last; day >= first; day-- {
			c.counts[leg][day-first] = c.from(leg, day+1) + c.from(leg+1, day)
		}
	}
	return c
}

// from counts the ways to fly a leg on or after a day, and then the remaining legs.
func (c tripCounts) from(leg int, day fare.Day) uint64 {
	if leg == c.dates.Legs() {
		return 1
	}
	first, last := c.dates.Leg(leg)
	if day > last {
		return 0
	}
	return c.counts[leg][max(day-first, 0)]
}
