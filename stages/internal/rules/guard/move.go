package guard

import (
	"math"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// extremePercent is a fall to a sixth: past any sale that does not show its old price.
	extremePercent = 100 - 100.0/6
	// deepestSalePercent is the most that a sale which does show it can be.
	deepestSalePercent = 90.5
	// regularPercent is how far over its former price an item may come back from a sale.
	regularPercent = 10
)

// silent is shared, and never changed. A nil move is steady.
var silent = &state.Move{Kind: state.Move_KIND_SILENT}

func newMove(kind state.Move_Kind, item *state.GuardItem, source schemas.Source) *state.Move {
	return &state.Move{Kind: kind, Product: productOf(item.GetItem()), Polled: isPolled(source)}
}

func lostMove(item *state.GuardItem, source schemas.Source) *state.Move {
	return newMove(state.Move_KIND_LOST, item, source)
}

// classify says what a reading suggests about the parser: nothing, if a sale or its end explains it.
func classify(item *state.GuardItem, seen *state.Reading) *state.Move {
	old, offer := baseOf(item, seen).GetOffer(), seen.GetOffer()
	from, to := old.GetPrice().GetMinor(), offer.GetPrice().GetMinor()
	switch {
	case old == nil:
		return silent
	case old.GetPrice().GetCurrency() != offer.GetPrice().GetCurrency():
		if isKnown(item, seen) {
			return nil
		}
		return newMove(state.Move_KIND_CURRENCY, item, seen.GetSource())
	case old.GetSeller() != offer.GetSeller():
		return silent
	case to == from:
		return nil
	case !offer.Buyable():
		return silent // Shops put any number on what is sold out.
	}
	regular := max(item.GetRegularMinor(), old.GetListPrice().GetMinor())
	if to > from && !fellOver(to, regular, regularPercent) {
		return nil
	}
	list := offer.GetListPrice().GetMinor()
	listed := to < from && list != 0 && (!movedOver(list, from, 1) || !movedOver(list, regular, 1))
	if listed && isRoundDiscount(list, to) {
		return nil
	}
	move := newMove(state.Move_KIND_PRICE, item, seen.GetSource())
	move.FromMinor, move.ToMinor, move.Listed = from, to, listed
	return move
}

// isRoundDiscount allows a point either side of a multiple of 5%, for prices that are rounded to end in 99.
func isRoundDiscount(list, price int64) bool {
	percent := 100 * (1 - float64(price)/float64(list))
	return percent <= deepestSalePercent && math.Abs(math.Remainder(percent, 5)) <= 1
}

// moveOf gives what an item's last reading says at a time. An accepted move stops being news after the window.
func (r Rules) moveOf(item *state.GuardItem, atMs int64) *state.Move {
	switch accepted := item.GetAccepted(); {
	case item.GetPriceLost():
		return lostMove(item, accepted.GetSource())
	case item.GetHeld() != nil:
		return item.GetHeld().GetMove()
	case accepted.GetMove().GetKind() == state.Move_KIND_PRICE && atMs-accepted.GetAtMs() <= r.Window.Milliseconds():
		return accepted.GetMove()
	default:
		return nil
	}
}

func isSilent(move *state.Move) bool { return move.GetKind() == state.Move_KIND_SILENT }

func isPriceMove(move *state.Move) bool { return move.GetKind() == state.Move_KIND_PRICE }

func isFall(move *state.Move) bool { return move.GetToMinor() < move.GetFromMinor() }

func isOver(move *state.Move, percent float64) bool {
	return isPriceMove(move) && movedOver(move.GetFromMinor(), move.GetToMinor(), percent)
}

func ratioOf(move *state.Move) float64 {
	return float64(move.GetToMinor()) / float64(move.GetFromMinor())
}

// factorOf is above one for falls and rises alike.
func factorOf(move *state.Move) float64 { return max(ratioOf(move), 1/ratioOf(move)) }
