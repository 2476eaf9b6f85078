package advice

import (
	"math"
	"slices"
)

const (
	// leadWindowShare sets which other leads count as evidence for a lead: those within this share of it.
	leadWindowShare = 0.5
	// priorDays are imagined days without a change of price. They keep a rare state from promising much.
	priorDays = 3
	// minEvidence is the fewest fare-days, after weighting, that advice may rest on.
	minEvidence = 20
	// minPlannedSaving is the least saving for which solve assumes that the traveller goes on waiting.
	minPlannedSaving = 0.005
)

// transition sums the days on which fares went from one state to another.
type transition struct {
	from, to state
	weight   float64
	// ratios is the weighted sum of the next price over the price.
	ratios float64
}

// chain is a Markov chain over the states of one view. It holds the transitions by the lead at which they began.
type chain [horizon + 1][]transition

func (c *chain) add(lead int, from, to state, ratio, weight float64) {
	at := slices.IndexFunc(c[lead], func(t transition) bool { return t.from == from && t.to == to })
	if at < 0 {
		at = len(c[lead])
		c[lead] = append(c[lead], transition{from: from, to: to})
	}
	c[lead][at].weight += weight
	c[lead][at].ratios += weight * ratio
}

// outlook is what waiting a day, and then acting as well as possible, is expected to save at one lead.
type outlook struct {
	// known is false if there is too little evidence at this lead.
	known bool
	// savings are shares of the price, by state.
	savings [stateCount]float64
}

// solve returns the outlook at each lead. It works backwards from the day before departure, when one must buy.
func (c *chain) solve(maxLead int) []outlook {
	outlooks := make([]outlook, maxLead+1)
	for lead := range outlooks {
		var (
			costs, weights [stateCount]float64
			evidence       float64
		)
		tomorrow := &outlooks[max(lead-1, 0)].savings
		window := 1 + leadWindowShare*float64(lead)
		for other := max(lead-int(window), 0); other <= min(lead+int(window), maxLead); other++ {
			nearness := 1 - math.Abs(float64(other-lead))/(window+1)
			for _, t := range c[other] {
				cost := nearness * t.ratios
				if saving := tomorrow[t.to]; saving > minPlannedSaving {
					cost *= 1 - saving
				}
				costs[t.from] += cost
				weights[t.from] += nearness * t.weight
				evidence += nearness * t.weight
			}
		}
		outlooks[lead].known = evidence >= minEvidence
		if outlooks[lead].known && lead > 1 {
			for s := range costs {
				outlooks[lead].savings[s] = (weights[s] - costs[s]) / (weights[s] + priorDays)
			}
		}
	}
	return outlooks
}
