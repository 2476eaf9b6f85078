package advice

import (
	"math"
	"slices"

	"github.com/pricetide/pricetide/internal/flights/fare"
)

const (
	// A price is placed on one of bandCount bands around a reference, each a factor of 1.35 wide.
	bandCount = 15
	bandWidth = 0.3
	// A fare has moved if it is movedBy from its own recent mean, in which each day counts for recentShare.
	movedBy     = 0.05
	recentShare = 0.25
	// neighbourDays is how far apart departures may be and still share a season.
	neighbourDays = 7
	// maxGapDays is the longest that a price is taken to have stood between two sightings.
	maxGapDays = 14

	stateCount = 3 * bandCount
	viewCount  = 3
)

// state is how a fare stands on one day, in one view.
type state uint8

// step is a fare on one day.
type step struct {
	Point
	lead   int
	states [viewCount]state
}

// market holds what a fare's price is compared with.
type market struct {
	today fare.Day
	// level is the median log price.
	level float64
	// totals holds, by age in days and then lead, the log prices of the fares seen.
	totals [MemoryDays][]total
}

type total struct{ sum, count float64 }

func newMarket(history []Series, today fare.Day) market {
	m := market{today: today}
	var logs []float64
	for _, series := range history {
		for _, point := range series.Points {
			totals, lead, log := &m.totals[today-point.Day], series.lead(point), point.log()
			if missing := lead + 1 - len(*totals); missing > 0 {
				*totals = append(*totals, make([]total, missing)...)
			}
			(*totals)[lead].sum += log
			(*totals)[lead].count++
			logs = append(logs, log)
		}
	}
	if len(logs) > 0 {
		slices.Sort(logs)
		m.level = logs[len(logs)/2]
	}
	return m
}

// aboveNeighbours compares a log price with the fares that depart about then, as seen on a day.
func (m *market) aboveNeighbours(log float64, departure, day fare.Day) float64 {
	day = min(max(day, m.today-MemoryDays+1), m.today)
	totals, lead := m.totals[m.today-day], leadOf(departure, day)
	var all total
	for i := max(lead-neighbourDays, 0); i <= lead+neighbourDays && i < len(totals); i++ {
		all.sum, all.count = all.sum+totals[i].sum, all.count+totals[i].count
	}
	if all.count == 0 {
		return 0
	}
	return log - all.sum/all.count
}

// steps gives a fare's days, with short gaps filled.
func (m *market) steps(series Series) []step {
	steps := make([]step, 0, len(series.Points))
	recent := series.Points[0].log()
	for i, point := range series.Points {
		log, until := point.log(), point.Day+1
		if i+1 < len(series.Points) && series.Points[i+1].Day-point.Day <= maxGapDays {
			until = series.Points[i+1].Day
		}
		for ; point.Day < until; point.Day++ {
			recent += (log - recent) * recentShare
			onRoute, inSeason, move := band(log-m.level), band(m.aboveNeighbours(log, series.Departure, point.Day)), moved(log-recent)
			steps = append(steps, step{Point: point, lead: series.lead(point), states: [viewCount]state{onRoute, onRoute + move, inSeason + move}})
		}
	}
	return steps
}

func band(above float64) state {
	return state(min(max(math.Round(above/bandWidth)+bandCount/2, 0), bandCount-1))
}

func moved(above float64) state {
	switch {
	case above > movedBy:
		return bandCount
	case above < -movedBy:
		return 2 * bandCount
	}
	return 0
}
