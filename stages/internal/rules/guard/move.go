package guard

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// extremePercent is a fall to a sixth, which is deeper than any sale that does not show its old price.
	extremePercent = 100 - 100.0/6
	// saleEndPercent is how far over its regular price an item may come back from a sale.
	saleEndPercent = 10
)

// silentMove is the move of a reading that says nothing about the parser, for or against. It is shared, and must not
// be changed.
var silentMove = &state.Move{Kind: state.Move_KIND_SILENT}

func newMove(kind state.Move_Kind, item *state.GuardItem, source schemas.Source) *state.Move {
	return &state.Move{Kind: kind, Product: productOf(item.GetItem()), Polled: isPolled(source)}
}

// classify gives a reading's move: what it suggests about the store's parser. The move is nil, or steady, if the price
// has not changed or if a sale or the end of one explains the change.
func classify(item *state.GuardItem, reading *state.Reading) *state.Move {
	baseline := baselineOf(item, reading)
	switch {
	case baseline.GetOffer() == nil:
		return silentMove
	case currencyOf(baseline) != currencyOf(reading):
		if isKnownOffer(item, reading) {
			return nil
		}
		return newMove(state.Move_KIND_CURRENCY, item, reading.GetSource())
	case sellerOf(baseline) != sellerOf(reading):
		return silentMove
	case minorOf(baseline) == minorOf(reading):
		return nil
	case !isBuyable(reading):
		return silentMove // Shops put any number on what is sold out.
	default:
		return classifyPriceChange(item, baseline, reading)
	}
}

func classifyPriceChange(item *state.GuardItem, baseline, reading *state.Reading) *state.Move {
	from, to := minorOf(baseline), minorOf(reading)
	regular := max(item.GetRegularMinor(), baseline.GetOffer().GetListPrice().GetMinor())
	endsSale := to > from && !roseOver(regular, to, saleEndPercent)
	isListed := to < from && (showsOldPrice(reading, from) || showsOldPrice(reading, regular))
	beginsSale := isListed && isRoundDiscount(reading.GetOffer().GetListPrice().GetMinor(), to)
	if endsSale || beginsSale {
		return nil
	}
	move := newMove(state.Move_KIND_PRICE, item, reading.GetSource())
	move.FromMinor = from
	move.ToMinor = to
	move.Listed = isListed
	return move
}

// moveAt gives the move that an item shows at a time. The move of its current price expires after the window.
func (r Rules) moveAt(item *state.GuardItem, atMs int64) *state.Move {
	isMoveOfCurrent := !item.GetPriceLost() && item.GetHeld() == nil
	if isMoveOfCurrent && atMs-item.GetAccepted().GetAtMs() > r.Window.Milliseconds() {
		return nil
	}
	return lastMoveOf(item)
}

// lastMoveOf gives the move of an item's last check, however long ago that was.
func lastMoveOf(item *state.GuardItem) *state.Move {
	switch current := item.GetAccepted(); {
	case item.GetPriceLost():
		return newMove(state.Move_KIND_LOST, item, current.GetSource())
	case item.GetHeld() != nil:
		return item.GetHeld().GetMove()
	case isPriceMove(current.GetMove()):
		return current.GetMove()
	default:
		return nil
	}
}

// isSteady reports whether a move shows that the parser works.
func isSteady(move *state.Move) bool { return move == nil }

func isSilent(move *state.Move) bool { return move.GetKind() == state.Move_KIND_SILENT }

func isPriceMove(move *state.Move) bool { return move.GetKind() == state.Move_KIND_PRICE }

func isFall(move *state.Move) bool { return move.GetToMinor() < move.GetFromMinor() }

// isMoveOver reports whether a move is a fall of more than a percentage, or a rise by the same factor.
func isMoveOver(move *state.Move, percent float64) bool {
	return isPriceMove(move) && movedOver(move.GetFromMinor(), move.GetToMinor(), percent)
}

func isExtreme(move *state.Move) bool { return isMoveOver(move, extremePercent) }

// ratioOf gives the new price over the old one.
func ratioOf(move *state.Move) float64 {
	return float64(move.GetToMinor()) / float64(move.GetFromMinor())
}

// factorOf gives the higher price over the lower one, for falls and rises alike.
func factorOf(move *state.Move) float64 { return max(ratioOf(move), 1/ratioOf(move)) }
