package advice

import (
	"math"
	"slices"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// halfLifeDays is the age at which a day counts for half, since fares behave differently in each season.
	halfLifeDays = 14
	// minSaving is the least share of the price that is worth waiting for.
	minSaving = 0.01
	// priorTossUps are imagined fare-days on which advice was right half the time.
	// They keep a short record from giving much confidence.
	priorTossUps = 30
	// hindsightShare discounts the record of advice to wait, since the model learnt from the very falls
	// that it is scored on.
	hindsightShare = 0.75
	// judgeAfterDays is when advice to wait is judged by the latest price, if no advice to buy has followed.
	judgeAfterDays = 7
)

// gradeBounds divide expected savings into grades, so that close calls and clear ones have separate records.
var gradeBounds = [...]float64{-0.03, -0.01, minSaving, 0.04}

// Model is what the fares of one route, in one currency, have lately done. It is safe for concurrent use.
type Model struct {
	market market
	// outlooks are by view and lead. Each view is noisy in its own way, so their mean is used.
	outlooks [viewCount][]outlook
	// record holds, by grade, how often this model's advice is right on the history that it learnt from.
	record [len(gradeBounds) + 1]total
}

// Learn builds a model from a route's fares in one currency. It reads the MemoryDays up to the newest point.
func Learn(history []Series) *Model {
	history, today := recentHistory(history)
	m := &Model{market: newMarket(history, today)}
	var (
		chains  [viewCount]chain
		maxLead int
		fares   = make([][]step, len(history))
	)
	for f, series := range history {
		fares[f] = m.market.steps(series)
		maxLead = max(maxLead, fares[f][0].lead)
		for i, to := range fares[f][1:] {
			from := fares[f][i]
			if to.Day != from.Day+1 {
				continue
			}
			ratio := float64(to.Minor) / float64(from.Minor)
			weight := math.Exp2(float64(from.Day-today) / halfLifeDays)
			for view := range chains {
				chains[view].add(from.lead, from.states[view], to.states[view], ratio, weight)
			}
		}
	}
	for view := range chains {
		m.outlooks[view] = chains[view].solve(min(maxLead+neighbourDays, horizon))
	}
	for _, steps := range fares {
		m.scoreAdvice(steps)
	}
	return m
}

// Advise judges a fare as of its last point.
// The confidence is the chance that the other choice would not be cheaper.
func (m *Model) Advise(series Series) *schemas.Advice {
	unknown := &schemas.Advice{Recommendation: schemas.Recommendation_RECOMMENDATION_NOT_ENOUGH_HISTORY}
	if len(series.Points) == 0 {
		return unknown
	}
	today := series.Points[len(series.Points)-1].Day
	if today-m.market.today >= MemoryDays {
		return unknown
	}
	steps := m.market.steps(series.Between(today-halfLifeDays, today))
	saving, known := m.saving(steps[len(steps)-1])
	if !known {
		return unknown
	}
	record := m.record[gradeOf(saving)]
	// edge is how much more often than half the time such advice has been right.
	edge := (record.sum - record.count/2) / (record.count + priorTossUps)
	recommendation := schemas.Recommendation_RECOMMENDATION_BUY
	if saving > minSaving {
		recommendation = schemas.Recommendation_RECOMMENDATION_WAIT
		edge *= hindsightShare
	}
	return &schemas.Advice{Recommendation: recommendation, Confidence: math.Floor(100*(0.5+edge)) / 100}
}

// saving returns the share of the price that waiting is expected to save, as the mean of all views.
func (m *Model) saving(at step) (saving float64, known bool) {
	lead := max(at.lead, 1) // No transition begins on the day of departure.
	for view, outlooks := range m.outlooks {
		if lead >= len(outlooks) || !outlooks[lead].known {
			return 0, false
		}
		saving += outlooks[lead].savings[at.states[view]] / viewCount
	}
	return saving, true
}

// scoreAdvice replays the advice along one fare, and adds to the record how often it was right.
func (m *Model) scoreAdvice(steps []step) {
	// bought is where waiting ends: at the next advice to buy or, if still open, at the latest price.
	bought := steps[len(steps)-1]
	open := true
	for _, at := range slices.Backward(steps) {
		saving, known := m.saving(at)
		wait := saving > minSaving
		if known && (!open || bought.Day-at.Day >= judgeAfterDays) {
			record := &m.record[gradeOf(saving)]
			record.count++
			if IsRight(wait, at.Minor, bought.Minor) {
				record.sum++
			}
		}
		if !wait {
			bought = at
			open = false
		}
	}
}

// IsRight reports whether advice cost no more than the other choice would have,
// given the price on the day of the advice and the price paid after waiting.
func IsRight(wait bool, price, afterWaiting int64) bool {
	return afterWaiting == price || wait == (afterWaiting < price)
}

func gradeOf(saving float64) int {
	grade, _ := slices.BinarySearch(gradeBounds[:], saving)
	return grade
}

// recentHistory returns the last MemoryDays of a history, and the day of its newest point.
func recentHistory(history []Series) (recent []Series, today fare.Day) {
	for _, series := range history {
		if count := len(series.Points); count > 0 {
			today = max(today, series.Points[count-1].Day)
		}
	}
	for _, series := range history {
		if kept := series.Between(today-MemoryDays+1, today); len(kept.Points) > 0 {
			recent = append(recent, kept)
		}
	}
	return recent, today
}
