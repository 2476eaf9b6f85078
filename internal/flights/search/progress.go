package search

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/flights/fare"
)

// Progress is how far the searching of a route has come. A new route has the zero value.
type Progress struct {
	// Began is when the last round began.
	Began time.Time `json:"began,omitzero"`
	// Pending are the trips that are planned and not yet searched, in order.
	Pending []Trip `json:"pending,omitempty"`
	// Failed are the trips that have failed in this round, and have been given their second try.
	Failed []Trip `json:"failed,omitempty"`
	// Known are the searches that were wanted at the last Update.
	Known []Search `json:"known,omitempty"`
	// Turn is the position in Plan's rotation.
	Turn uint64 `json:"turn,omitempty"`
	// Cheapest has the cheapest known trip in each currency.
	Cheapest []Priced `json:"cheapest,omitempty"`
	// Volatility is the share of recent searches of the cheapest trips that found a changed price.
	Volatility float64 `json:"volatility,omitempty"`
}

// Priced is a trip with its price in minor units.
type Priced struct {
	Trip
	Minor int64 `json:"minor"`
}

// Update forgets the trips that are no longer wanted, and puts up to limit new trips first in line.
// It reports whether there were any new trips.
func (p *Progress) Update(searches []Search, limit int) (grew bool) {
	fresh, _ := Plan(Without(searches, p.Known), nil, 0, limit)
	p.Pending = slices.DeleteFunc(p.Pending, func(trip Trip) bool {
		return !Covers(searches, trip) || slices.ContainsFunc(fresh, trip.Equal)
	})
	p.Pending = slices.Insert(p.Pending, 0, fresh...)
	p.Pending = p.Pending[:min(len(p.Pending), maxPending)]
	p.Cheapest = slices.DeleteFunc(p.Cheapest, func(known Priced) bool { return !Covers(searches, known.Trip) })
	p.Known = searches
	return len(fresh) > 0
}

// maxPending bounds a route whose dates grow faster than they are searched. The rotation reaches the rest.
const maxPending = 1000

// BeginRound plans a round of up to limit trips.
func (p *Progress) BeginRound(now time.Time, limit int) {
	cheapest := make([]Trip, len(p.Cheapest))
	for i, known := range p.Cheapest {
		cheapest[i] = known.Trip
	}
	p.Began = now
	p.Failed = nil
	p.Pending, p.Turn = Plan(p.Known, cheapest, p.Turn, limit)
}

// RecordFailure gives a trip one more try, after the others.
func (p *Progress) RecordFailure(trip Trip) {
	if !slices.ContainsFunc(p.Failed, trip.Equal) {
		p.Failed = append(p.Failed, trip)
		p.Pending = append(p.Pending, trip)
	}
}

// volatilityWeight is the weight of the newest search in Volatility.
const volatilityWeight = 0.25

// RecordPrice updates Cheapest and Volatility with a trip's price, which is zero if the trip has no fares.
func (p *Progress) RecordPrice(trip Trip, minor int64) {
	at := slices.IndexFunc(p.Cheapest, func(known Priced) bool { return known.Currency == trip.Currency })
	if at >= 0 {
		cheapest := p.Cheapest[at]
		switch {
		case trip.Equal(cheapest.Trip):
			p.Volatility *= 1 - volatilityWeight
			if minor != cheapest.Minor {
				p.Volatility += volatilityWeight
			}
		case minor == 0 || minor >= cheapest.Minor:
			return
		}
		p.Cheapest = slices.Delete(p.Cheapest, at, at+1)
	}
	if minor > 0 {
		p.Cheapest = append(p.Cheapest, Priced{Trip: trip, Minor: minor})
	}
}

// Months returns one pending trip for each currency and set of months, up to limit.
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
