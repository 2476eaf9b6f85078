package search

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/flights/fare"
)

// Progress is how far the searching of a route has come. A new route has the zero value.
type Progress struct {
	// Began is when the last round did.
	Began time.Time `json:"began,omitzero"`
	// Pending are the trips that are planned and not yet searched, in order.
	Pending []Trip `json:"pending,omitempty"`
	// Failed are the trips of this round that have had their second try planned.
	Failed []Trip `json:"failed,omitempty"`
	// Known are the searches that were wanted last time.
	Known []Search `json:"known,omitempty"`
	Turn  uint64   `json:"turn,omitempty"`
	// Cheapest has one trip for each currency.
	Cheapest []Priced `json:"cheapest,omitempty"`
	// Volatility is the share of the cheapest trips' recent searches that found another price.
	Volatility float64 `json:"volatility,omitempty"`
}

// Priced is a trip with its price in minor units.
type Priced struct {
	Trip
	Minor int64 `json:"minor"`
}

// Follow forgets the trips that are no longer wanted, and puts up to limit new ones first in line. It reports whether there were any.
func (p *Progress) Follow(searches []Search, limit int) (grew bool) {
	fresh, _ := Plan(Without(searches, p.Known), nil, 0, limit)
	p.Pending = slices.DeleteFunc(p.Pending, func(trip Trip) bool { return !Covers(searches, trip) || slices.ContainsFunc(fresh, trip.Equal) })
	p.Pending = slices.Insert(p.Pending, 0, fresh...)
	p.Pending = p.Pending[:min(len(p.Pending), maxPending)]
	p.Cheapest = slices.DeleteFunc(p.Cheapest, func(known Priced) bool { return !Covers(searches, known.Trip) })
	p.Known = searches
	return len(fresh) > 0
}

// maxPending bounds a route whose dates grow faster than they are searched. The rotation reaches the rest.
const maxPending = 1000

// Begin plans a round of up to limit trips.
func (p *Progress) Begin(now time.Time, limit int) {
	cheapest := make([]Trip, len(p.Cheapest))
	for i, known := range p.Cheapest {
		cheapest[i] = known.Trip
	}
	p.Began, p.Failed = now, nil
	p.Pending, p.Turn = Plan(p.Known, cheapest, p.Turn, limit)
}

// Fail gives a trip one more try, after the others.
func (p *Progress) Fail(trip Trip) {
	if !slices.ContainsFunc(p.Failed, trip.Equal) {
		p.Failed, p.Pending = append(p.Failed, trip), append(p.Pending, trip)
	}
}

// volatilityWeight is that of the newest search.
const volatilityWeight = 0.25

// Learn takes a trip's price, which is zero if it has no fares.
func (p *Progress) Learn(trip Trip, minor int64) {
	at := slices.IndexFunc(p.Cheapest, func(known Priced) bool { return known.Currency == trip.Currency })
	if at >= 0 && trip.Equal(p.Cheapest[at].Trip) {
		p.Volatility *= 1 - volatilityWeight
		if minor != p.Cheapest[at].Minor {
			p.Volatility += volatilityWeight
		}
	} else if at >= 0 && (minor == 0 || minor >= p.Cheapest[at].Minor) {
		return
	}
	if at >= 0 {
		p.Cheapest = slices.Delete(p.Cheapest, at, at+1)
	}
	if minor > 0 {
		p.Cheapest = append(p.Cheapest, Priced{Trip: trip, Minor: minor})
	}
}

// Months gives one pending trip for each currency and set of months, up to limit.
func (p *Progress) Months(limit int) []Trip {
	var months []Trip
	for _, trip := range p.Pending {
		if len(months) < limit && !slices.ContainsFunc(months, trip.sameMonths) {
			months = append(months, trip)
		}
	}
	return months
}

func (t Trip) sameMonths(other Trip) bool {
	return t.Currency == other.Currency && slices.EqualFunc(t.Days, other.Days, func(a, b fare.Day) bool {
		return fare.Date(a).Format("2006-01") == fare.Date(b).Format("2006-01")
	})
}

// DaysToTravel counts the days to the nearest departure of the searches.
func DaysToTravel(searches []Search, today fare.Day) int {
	nearest := fare.LastDay
	for _, s := range searches {
		first, _ := s.Dates.Leg(0)
		nearest = min(nearest, first)
	}
	return int(nearest - today)
}
