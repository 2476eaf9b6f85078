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
	// A fare has moved if its log price is over movedBy from its own moving average.
	// The newest day has the weight recentShare in that average.
	movedBy     = 0.05
	recentShare = 0.25
	// neighbourDays is the most days between two departures of the same season.
	neighbourDays = 7
	// maxGapDays is the longest that a price is assumed to have lasted between two readings.
	maxGapDays = 14

	// A state is a band combined with a movement: none, up or down.
	stateCount = 3 * bandCount
	// The three views of a fare are its band on the route, that band with its movement,
	// and its band in the season with its movement.
	viewCount = 3
)

// state says how a fare's price compares with the market on one day, in one view.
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
			totals := &m.totals[today-point.Day]
			lead := series.lead(point)
			log := point.log()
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

// aboveNeighbours returns how far a log price is above the mean of its season's fares, as seen on a day.
func (m *market) aboveNeighbours(log float64, departure, day fare.Day) float64 {
	day = min(max(day, m.today-MemoryDays+1), m.today)
	totals := m.totals[m.today-day]
	lead := leadOf(departure, day)
	var all total
	for i := max(lead-neighbourDays, 0); i <= lead+neighbourDays && i < len(totals); i++ {
		all.sum += totals[i].sum
		all.count += totals[i].count
	}
	if all.count == 0 {
		return 0
	}
	return log - all.sum/all.count
}

// steps returns a fare's days, with short gaps filled.
func (m *market) steps(series Series) []step {
	steps := make([]step, 0, len(series.Points))
	recent := series.Points[0].log()
	for i, point := range series.Points {
		log := point.log()
		until := point.Day + 1
		if i+1 < len(series.Points) && series.Points[i+1].Day-point.Day <= maxGapDays {
			until = series.Points[i+1].Day
		}
		for ; point.Day < until; point.Day++ {
			recent += (log - recent) * recentShare
			onRoute := band(log - m.level)
			inSeason := band(m.aboveNeighbours(log, series.Departure, point.Day))
			move := movement(log - recent)
			states := [viewCount]state{onRoute, onRoute + move, inSeason + move}
			steps = append(steps, step{Point: point, lead: series.lead(point), states: states})
		}
	}
	return steps
}

// band returns the band of a log price that is so far above its reference.
func band(above float64) state {
	return state(min(max(math.Round(above/bandWidth)+bandCount/2, 0), bandCount-1))
}

// movement returns what is added to a band for a fare that is so far above its own moving average.
func movement(above float64) state {
	switch {
	case above > movedBy:
		return bandCount
	case above < -movedBy:
		return 2 * bandCount
	}
	return 0
}
