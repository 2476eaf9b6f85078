package guard

import (
	"fmt"
	"slices"

	"github.com/pricetide/pricetide/internal/base/state"
)

const (
	// minShareBase is the fewest items that a share is taken of, in a store that has as many.
	// Without it, the first few checks after a quiet hour could pause a large store.
	minShareBase = 150
	// minMatching is the fewest products that can show a fault.
	minMatching = 2
)

// tally counts how many of a store's newest samples show one symptom.
type tally struct {
	symptom *symptom
	// pattern is the move that the samples are compared with.
	pattern   *state.Move
	storeSize int

	// checked counts the samples, and falls and rises those among them whose price moved.
	checked, falls, rises int

	// matching counts the products that show the symptom. The fields below describe those products.
	matching            int
	matchingFalls       int
	matchingLarge       int
	matchingExtreme     int
	matchingInstalments int
	// oldPrices are the distinct prices that they had before.
	oldPrices []int64
	products  []uint64
}

func (j *Judge) newTally(symptom *symptom, pattern *state.Move) tally {
	return tally{symptom: symptom, pattern: pattern, storeSize: j.storeSize}
}

// add counts the move of one more sample.
func (t *tally) add(r Rules, move *state.Move) {
	isMatch := !isSteady(move) && t.symptom.matches(r, t.pattern, move)
	if isMatch && slices.Contains(t.products, move.GetProduct()) {
		t.storeSize-- // This is another size or colour of a product that has been counted.
		return
	}
	t.checked++
	switch {
	case isPriceMove(move) && isFall(move):
		t.falls++
	case isPriceMove(move):
		t.rises++
	}
	if isMatch {
		t.addMatch(r, move)
	}
}

func (t *tally) addMatch(r Rules, move *state.Move) {
	t.matching++
	if isFall(move) {
		t.matchingFalls++
	}
	if isMoveOver(move, r.HoldPercent) {
		t.matchingLarge++
	}
	if isExtreme(move) {
		t.matchingExtreme++
	}
	if isPriceMove(move) && isInstalment(move) {
		t.matchingInstalments++
	}
	if !slices.Contains(t.oldPrices, move.GetFromMinor()) {
		t.oldPrices = append(t.oldPrices, move.GetFromMinor())
	}
	if product := move.GetProduct(); product != 0 {
		t.products = append(t.products, product)
	}
}

// shareBase gives the number of items that a share is taken of.
func (t *tally) shareBase() float64 { return float64(max(t.checked, min(t.storeSize, minShareBase))) }

func (t *tally) reachesShare() bool {
	return t.matching >= minMatching && float64(t.matching) >= t.symptom.share*t.shareBase()
}

func (t *tally) isFault() bool { return t.reachesShare() && t.symptom.isFault(t) }

func (t *tally) isMostOfStore() bool { return float64(t.matching) >= t.shareBase()/2 }

// isWidespread reports whether at least minProducts different products match. The flavours of one product have links
// of their own, but go on offer together from one price, so only distinct old prices are counted. If half of the
// store matches, the old prices do not matter.
func (t *tally) isWidespread(minProducts int) bool {
	distinct := len(t.oldPrices)
	if distinct >= minProducts && float64(distinct) >= t.symptom.share*t.shareBase()/2 {
		return true
	}
	return t.matching >= minProducts && t.isMostOfStore()
}

// describe words the evidence for an operator.
func (t *tally) describe() string {
	return fmt.Sprintf("%d of the last %d items checked %s.", t.matching, t.checked, t.symptom.describe(t.pattern))
}
