package guard

import (
	"fmt"
	"math"

	"github.com/pricetide/pricetide/internal/base/state"
)

// Why a store is paused.
const (
	ReasonSameFactor = "same_factor"
	ReasonSamePrice  = "same_price"
	ReasonExtreme    = "extreme_moves"
	ReasonScattered  = "scattered_moves"
	ReasonCurrency   = "currency_changed"
	ReasonNoPrice    = "prices_missing"
)

const (
	// pairSize is the smallest store in which two items in another currency are a fault. Shops do change currency.
	pairSize = 8
	// factorTolerance allows for rounding to the minor unit.
	factorTolerance = 0.02
	// dominance is the share of a store's moves that must be alike, for a sign that a varied sale also shows.
	dominance = 0.75
)

// sign is one way in which a broken parser shows.
type sign struct {
	reason string
	// share is the part of the items checked that must show it.
	share float64
	// shows reports whether move shows the sign in the way that like does.
	shows func(r Rules, like, move *state.Move) bool
	// convicts has the last word, once the share is reached.
	convicts func(like *state.Move, t *tally) bool
	describe func(like *state.Move) string
}

// signs are in the order in which they best describe a fault.
var signs = []*sign{
	{
		reason: ReasonNoPrice, share: 0.15,
		shows:    func(_ Rules, _, move *state.Move) bool { return move.GetKind() == state.Move_KIND_LOST },
		convicts: func(_ *state.Move, t *tally) bool { return t.alike >= 3 },
		describe: func(*state.Move) string { return "stopped yielding a price" },
	},
	{
		reason: ReasonCurrency, share: 0.05,
		shows:    func(_ Rules, _, move *state.Move) bool { return move.GetKind() == state.Move_KIND_CURRENCY },
		convicts: func(_ *state.Move, t *tally) bool { return t.alike >= 3 || t.size >= pairSize },
		describe: func(*state.Move) string { return "changed currency" },
	},
	{
		reason: ReasonSamePrice, share: 0.08,
		shows: func(_ Rules, like, move *state.Move) bool {
			return isPriceMove(move) && !move.GetListed() && move.GetToMinor() == like.GetToMinor()
		},
		convicts: convictsSamePrice,
		describe: func(*state.Move) string { return "went from different prices to one and the same" },
	},
	{
		reason: ReasonSameFactor, share: 0.10,
		shows: func(r Rules, like, move *state.Move) bool {
			return isOver(move, r.HoldPercent) && math.Abs(ratioOf(move)/ratioOf(like)-1) <= factorTolerance
		},
		convicts: convictsSameFactor,
		describe: func(like *state.Move) string {
			if isFall(like) {
				return fmt.Sprintf("fell by a factor of %.3g", factorOf(like))
			}
			return fmt.Sprintf("rose by a factor of %.3g", factorOf(like))
		},
	},
	{
		reason: ReasonExtreme, share: 0.05,
		shows:    func(_ Rules, _, move *state.Move) bool { return isOver(move, extremePercent) },
		convicts: func(_ *state.Move, t *tally) bool { return t.alike >= 3 && t.isWidespread(3) },
		describe: func(*state.Move) string { return "fell or rose by a factor of more than 6" },
	},
	{
		reason: ReasonScattered, share: 0.16,
		shows: func(r Rules, _, move *state.Move) bool { return isOver(move, r.HoldPercent) },
		// A sale moves prices one way at a time; reading some other number on the page moves them both ways.
		convicts: func(_ *state.Move, t *tally) bool {
			return min(t.alikeFalls, t.alike-t.alikeFalls) >= max(3, t.alike/4) && t.isWidespread(6)
		},
		describe: func(*state.Move) string { return "fell or rose far, in both directions" },
	},
}

func convictsSamePrice(_ *state.Move, t *tally) bool {
	origins := len(t.origins)
	switch {
	case !t.isWidespread(2):
		return false
	case t.alikeExtreme > 0:
		return t.alikeFar >= 2 && origins >= 2
	case float64(t.alike) < dominance*float64(t.falls+t.rises):
		return false
	default:
		return (origins >= 3 && t.alikeFar >= 2) || (origins >= 6 && t.isMostOfStore())
	}
}

func convictsSameFactor(like *state.Move, t *tally) bool {
	sameWay := t.rises
	if isFall(like) {
		sameWay = t.falls
	}
	switch factor := factorOf(like); {
	case isOver(like, extremePercent):
		return t.isWidespread(2)
	case t.alikeInstalments >= 3 && factor > 2.9:
		// Sale prices are rounded to look good, and few sales are this deep.
		return t.isWidespread(3) && 3*t.alikeInstalments >= sameWay
	default:
		return t.isWidespread(4) && float64(t.alike) >= dominance*float64(sameWay)
	}
}

// isInstalment reports whether a price is an exact share of the one before.
func isInstalment(move *state.Move) bool {
	parts := math.Round(factorOf(move))
	return isFall(move) && math.Abs(float64(move.GetFromMinor())/parts-float64(move.GetToMinor())) < 1
}

func signOf(reason string) *sign {
	for _, sign := range signs {
		if sign.reason == reason {
			return sign
		}
	}
	return nil
}
