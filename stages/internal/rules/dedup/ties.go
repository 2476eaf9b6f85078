package dedup

import (
	"iter"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// maxTies bounds how many offers of one instant are remembered.
const maxTies = 16

func noteTie(seen *state.LastCheck, atMs int64) {
	switch {
	case atMs != seen.GetPricedAtMs():
		seen.TiedHashes = nil
	case len(seen.GetTiedHashes()) < maxTies:
		seen.TiedHashes = append(seen.TiedHashes, seen.GetHash())
	}
}

// ReplayedTies counts the item's coming observations that only repeat, in full and in order, the offers
// that it had at one instant. Taken one by one, each would look like a return to an earlier price.
func ReplayedTies(seen *state.LastCheck, coming iter.Seq[*schemas.Observation]) int {
	ties := seen.GetTiedHashes()
	if len(ties) == 0 {
		return 0
	}
	count, matched := 0, 0
	for observation := range coming {
		if observation.GetObservedAtMs() != seen.GetPricedAtMs() || observation.GetOffer() == nil {
			break
		}
		count++
		switch hash := observation.GetOffer().Hash(); {
		case matched == len(ties) && hash == seen.GetHash():
			return count
		case matched < len(ties) && hash == ties[matched]:
			matched++
		case matched == 0 || hash != ties[matched-1]:
			return 0
		}
	}
	return 0
}
