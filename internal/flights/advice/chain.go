package advice

import (
	"math"
	"slices"
)

const (
	// reachShare is how far around a lead other leads count as evidence, as a share of it.
	reachShare = 0.5
	// stillDays are imagined days on which nothing happened. They keep a rare state from promising much.
	stillDays = 3
	// minEvidence is the fewest fare-days, after weighting, that advice may rest on.
	minEvidence = 20
	// minPlannedSaving is the least for which a plan counts on waiting.
	minPlannedSaving = 0.005
)

// move sums the days on which fares went from one state to another.
type move struct {
	from, to state
	weight   float64
	// ratios is the weighted sum of the next price over the price.
	ratios float64
}

// chain is a Markov chain over the states of one view. It holds the moves by the lead at which they began.
type chain [horizon + 1][]move

func (c *chain) add(lead int, from, to state, ratio, weight float64) {
	at := slices.IndexFunc(c[lead], func(m move) bool { return m.from == from && m.to == to })
	if at < 0 {
		at, c[lead] = len(c[lead]), append(c[lead], move{from: from, to: to})
	}
	c[lead][at].weight += weight
	c[lead][at].ratios += weight * ratio
}

// outlook is what waiting a day, and then acting as well as possible, is expected to save at one lead.
type outlook struct {
	known bool
	// savings are shares of the price, by state.
	savings [stateCount]float64
}

// solve finds when to stop waiting, backwards from the day before departure, when one must buy.
func (c *chain) solve(maxLead int) []outlook {
	outlooks := make([]outlook, maxLead+1)
	for lead := range outlooks {
		var (
			costs, weights [stateCount]float64
			evidence       float64
		)
		tomorrow := &outlooks[max(lead-1, 0)].savings
		reach := 1 + reachShare*float64(lead)
		for other := max(lead-int(reach), 0); other <= min(lead+int(reach), maxLead); other++ {
			nearness := 1 - math.Abs(float64(other-lead))/(reach+1)
			for _, m := range c[other] {
				cost := nearness * m.ratios
				if saving := tomorrow[m.to]; saving > minPlannedSaving {
					cost *= 1 - saving
				}
				costs[m.from] += cost
				weights[m.from] += nearness * m.weight
				evidence += nearness * m.weight
			}
		}
		if outlooks[lead].known = evidence >= minEvidence; outlooks[lead].known && lead > 1 {
			for s := range costs {
				outlooks[lead].savings[s] = (weights[s] - costs[s]) / (weights[s] + stillDays)
			}
		}
	}
	return outlooks
}
