package guard

import (
	"fmt"
	"slices"

	"github.com/pricetide/pricetide/internal/base/state"
)

const (
	// leastBase is the fewest items that a share is taken of, in a store that has as many.
	// Without it, the first few checks after a quiet hour could pause a large store.
	leastBase = 150
	// coincidence is how many products may glitch at once by chance. So few convict only once one of them has lasted.
	coincidence = 4
)

// tally sums up the newest samples of a store, with regard to one sign.
type tally struct {
	sign *sign
	// size is the store's, and checked counts the samples.
	size, checked int
	falls, rises  int
	// alike counts the products that show the sign; the others count among them.
	alike, alikeFalls, alikeFar, alikeExtreme, alikeInstalments int
	// origins are the different prices that they came from.
	origins  []int64
	products []uint64
}

func (t *tally) add(r Rules, like, move *state.Move) {
	if move == nil {
		t.checked++
		return
	}
	if product := move.GetProduct(); product != 0 && t.sign.shows(r, like, move) {
		if slices.Contains(t.products, product) {
			t.size-- // Another size or colour of a product that has been counted.
			return
		}
		t.products = append(t.products, product)
	}
	t.checked++
	count := func(counter *int, counts bool) {
		if counts {
			*counter++
		}
	}
	count(&t.falls, isPriceMove(move) && isFall(move))
	count(&t.rises, isPriceMove(move) && !isFall(move))
	if !t.sign.shows(r, like, move) {
		return
	}
	t.alike++
	count(&t.alikeFalls, isFall(move))
	count(&t.alikeFar, isOver(move, r.HoldPercent))
	count(&t.alikeExtreme, isOver(move, extremePercent))
	count(&t.alikeInstalments, isPriceMove(move) && isInstalment(move))
	if !slices.Contains(t.origins, move.GetFromMinor()) {
		t.origins = append(t.origins, move.GetFromMinor())
	}
}

func (t *tally) base() float64 { return float64(max(t.checked, min(t.size, leastBase))) }

func (t *tally) hasShare() bool { return t.alike >= 2 && float64(t.alike) >= t.sign.share*t.base() }

func (t *tally) convicts(like *state.Move) bool { return t.hasShare() && t.sign.convicts(like, t) }

func (t *tally) describe(like *state.Move) string {
	return fmt.Sprintf("%d of the last %d items checked %s.", t.alike, t.checked, t.sign.describe(like))
}

func (t *tally) isMostOfStore() bool { return float64(t.alike) >= t.base()/2 }

// isWidespread tells a fault from one product in many flavours, which go on offer together from one price.
func (t *tally) isWidespread(least int) bool {
	origins := len(t.origins)
	return (origins >= least && float64(origins) >= t.sign.share*t.base()/2) || (t.alike >= least && t.isMostOfStore())
}

// observe takes a reading as evidence, and pauses or resumes the store if that tips it.
func (s *Judge) observe(itemID uint64, atMs int64, was, move *state.Move) {
	if s.apart {
		return
	}
	s.note(itemID, atMs, move)
	if s.paused() {
		s.watchHealing(itemID, atMs, was, move)
		return
	}
	// Nobody can be asked whether a pushed price lasts.
	s.accuse(move, atMs, !move.GetPolled() || !isPriceMove(move))
}

// accuse pauses the store if enough of it shows a fault in the way that a move does.
func (s *Judge) accuse(move *state.Move, atMs int64, hasLasted bool) {
	if move == nil {
		return
	}
	for _, sign := range signs {
		if !sign.shows(s.Rules, move, move) || s.isRare(sign, move) {
			continue
		}
		if t, isBroken := s.examine(sign, move); isBroken && (hasLasted || t.alike > coincidence) {
			s.pause(&state.Pause{Reason: sign.reason, Pattern: move, LastSuspectAtMs: atMs, Detail: t.describe(move)})
			return
		}
	}
}

// isRare spares most moves an examination: all that show the sign are too few for the shortest stretch.
func (s *Judge) isRare(sign *sign, like *state.Move) bool {
	t := tally{sign: sign, size: s.size}
	for _, move := range s.Evidence.GetMoves() {
		if sign.shows(s.Rules, like, move) {
			t.alike++
		}
	}
	return !t.hasShare()
}

// examine tries every stretch that ends with the newest sample and is long enough to judge by.
func (s *Judge) examine(sign *sign, like *state.Move) (tally, bool) {
	t := tally{sign: sign, size: s.size}
	for _, move := range s.informative() {
		t.add(s.Rules, like, move)
		if t.checked >= leastBase && t.convicts(like) {
			return t, true
		}
	}
	return t, t.convicts(like)
}

// hasLookalike reports whether another item's sample shows a sign in the way that a move does.
func (s *Judge) hasLookalike(itemID uint64, like *state.Move) bool {
	for _, sign := range signs {
		if sign.reason == ReasonScattered || !sign.shows(s.Rules, like, like) {
			continue
		}
		for other, move := range s.informative() {
			if other != itemID && sign.shows(s.Rules, like, move) {
				return true
			}
		}
	}
	return false
}
