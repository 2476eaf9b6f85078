package guard

import (
	"fmt"
	"math"

	"github.com/pricetide/pricetide/internal/base/state"
)

// How many products a fault must affect, besides its share of the store. The more a symptom looks like something that
// shops really do, the more products it takes.
const (
	// twoProducts are enough for what no sale shows, such as a tenth of the price.
	twoProducts = 2
	// fewProducts are the usual minimum.
	fewProducts = 3
	// severalProducts are needed for one factor that a sale could have.
	severalProducts = 4
	// manyProducts are needed for moves that are ordinary when taken one by one.
	manyProducts = 6
)

const (
	// currencyPairStoreSize is the smallest store in which two items in another currency are a fault.
	// Shops do change currency.
	currencyPairStoreSize = 8
	// factorTolerance is how much two factors may differ and count as one. It allows for rounding to the minor unit.
	factorTolerance = 0.02
	// dominantShare is the part of a store's moves that must match, for a symptom that a varied sale also shows.
	dominantShare = 0.75
	// minInstalmentFactor admits three or more instalments, with room for rounding. Half price is a common sale.
	minInstalmentFactor = 2.9
)

// symptom is one way in which a broken parser shows across a store.
type symptom struct {
	// reason is given for the pause.
	reason string
	// share is the part of the items checked that must match.
	share float64
	// matches reports whether move shows the symptom in the same way as pattern.
	matches func(r Rules, pattern, move *state.Move) bool
	// isFault rules out innocent causes, such as a sale. It is asked once the share is reached.
	isFault func(t *tally) bool
	// describe completes the sentence "9 of the last 50 items checked ...".
	describe func(pattern *state.Move) string
}

// symptoms are tested in order, so the one that describes a fault best comes first.
var symptoms = []*symptom{
	{
		reason:   ReasonNoPrice,
		share:    0.15,
		matches:  func(_ Rules, _, move *state.Move) bool { return move.GetKind() == state.Move_KIND_LOST },
		isFault:  func(t *tally) bool { return t.matching >= fewProducts },
		describe: func(*state.Move) string { return "stopped yielding a price" },
	},
	{
		reason:   ReasonCurrency,
		share:    0.05,
		matches:  func(_ Rules, _, move *state.Move) bool { return move.GetKind() == state.Move_KIND_CURRENCY },
		isFault:  func(t *tally) bool { return t.matching >= fewProducts || t.storeSize >= currencyPairStoreSize },
		describe: func(*state.Move) string { return "changed currency" },
	},
	{
		reason:   ReasonSamePrice,
		share:    0.08,
		matches:  matchesSamePrice,
		isFault:  isSamePriceFault,
		describe: func(*state.Move) string { return "went from different prices to one and the same" },
	},
	{
		reason:   ReasonSameFactor,
		share:    0.10,
		matches:  matchesSameFactor,
		isFault:  isSameFactorFault,
		describe: describeSameFactor,
	},
	{
		reason:   ReasonExtreme,
		share:    0.05,
		matches:  func(_ Rules, _, move *state.Move) bool { return isExtreme(move) },
		isFault:  func(t *tally) bool { return t.isWidespread(fewProducts) },
		describe: func(*state.Move) string { return "fell or rose by a factor of more than 6" },
	},
	{
		reason:   ReasonScattered,
		share:    0.16,
		matches:  func(r Rules, _, move *state.Move) bool { return isMoveOver(move, r.HoldPercent) },
		isFault:  isScatteredFault,
		describe: func(*state.Move) string { return "fell or rose far, in both directions" },
	},
}

// symptomOf gives the symptom that a store was paused for. It is nil for an operator's pause, and for no pause.
func symptomOf(pause *state.Pause) *symptom {
	for _, symptom := range symptoms {
		if symptom.reason == pause.GetReason() {
			return symptom
		}
	}
	return nil
}

func matchesSamePrice(_ Rules, pattern, move *state.Move) bool {
	return isPriceMove(move) && !move.GetListed() && move.GetToMinor() == pattern.GetToMinor()
}

func isSamePriceFault(t *tally) bool {
	oldPrices := len(t.oldPrices)
	hasLargeMoves := t.matchingLarge >= twoProducts
	switch {
	case !t.isWidespread(twoProducts):
		return false
	case t.matchingExtreme > 0:
		return hasLargeMoves && oldPrices >= twoProducts
	case float64(t.matching) < dominantShare*float64(t.falls+t.rises):
		return false // In a varied sale, some items land on one price by chance.
	case hasLargeMoves && oldPrices >= fewProducts:
		return true
	default:
		return oldPrices >= manyProducts && t.isMostOfStore()
	}
}

func matchesSameFactor(r Rules, pattern, move *state.Move) bool {
	return isMoveOver(move, r.HoldPercent) && math.Abs(ratioOf(move)/ratioOf(pattern)-1) <= factorTolerance
}

func isSameFactorFault(t *tally) bool {
	movesSameWay := t.rises
	if isFall(t.pattern) {
		movesSameWay = t.falls
	}
	switch {
	case isExtreme(t.pattern):
		return t.isWidespread(twoProducts)
	case t.matchingInstalments >= fewProducts && factorOf(t.pattern) > minInstalmentFactor:
		// Sale prices are rounded to look good, and few sales are this deep, so a third of the falls is enough.
		return t.isWidespread(fewProducts) && 3*t.matchingInstalments >= movesSameWay
	default:
		return t.isWidespread(severalProducts) && float64(t.matching) >= dominantShare*float64(movesSameWay)
	}
}

func describeSameFactor(pattern *state.Move) string {
	if isFall(pattern) {
		return fmt.Sprintf("fell by a factor of %.3g", factorOf(pattern))
	}
	return fmt.Sprintf("rose by a factor of %.3g", factorOf(pattern))
}

// isInstalment reports whether a price is an exact fraction of the one before, as when a parser reads "3 × 33.33".
func isInstalment(move *state.Move) bool {
	parts := math.Round(factorOf(move))
	return isFall(move) && math.Abs(float64(move.GetFromMinor())/parts-float64(move.GetToMinor())) < 1
}

// isScatteredFault asks for at least a quarter of the moves to go each way. A sale moves prices one way at a time,
// whereas reading some other number on the page moves them both ways.
func isScatteredFault(t *tally) bool {
	rarerWay := min(t.matchingFalls, t.matching-t.matchingFalls)
	return rarerWay >= max(fewProducts, t.matching/4) && t.isWidespread(manyProducts)
}
