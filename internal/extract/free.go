package extract

import (
	"errors"
	"slices"
	"strings"
)

var errFree = errors.New("the product is free, and the page's prices are for other things")

// isMarkedZero reports whether markup prices the page's product at nothing. Shops do so for a free product,
// but also when they do not know the price.
func isMarkedZero(all []testimony) bool {
	return slices.ContainsFunc(all, func(t testimony) bool { return t.hasZero }) && !hasMarkedPrice(all)
}

func hasMarkedPrice(all []testimony) bool {
	return slices.ContainsFunc(all, func(t testimony) bool {
		return len(t.prices) > 0 && !t.prices[0].origin.isWeak() || len(t.bounds) > 0
	})
}

// isFree reports whether the page says "free" where its product's price belongs, so that what
// would win is the price of an add-on. The winner may be nil.
func (v *view) isFree(all []testimony, winner *contender) bool {
	if hasMarkedPrice(all) || v.title == nowhere {
		return false
	}
	zero := isMarkedZero(all)
	priceAt := min(v.titleEnd+buyAreaRuns, len(v.runs))
	if winner != nil && winner.shown != nil {
		priceAt = winner.shown.first
	}
	end := priceAt
	if zero {
		end = min(max(priceAt, v.titleEnd+10*buyAreaRuns), len(v.runs))
	}
	for i := v.titleEnd; i < end; i++ {
		if !v.saysFree(i) {
			continue
		}
		// It takes two of three signs: markup, a place for a price, and coming before the amount.
		named := v.isInPriceBox(&figure{first: i, last: i})
		if named && (zero || i < priceAt) || zero && i < priceAt {
			return true
		}
	}
	return false
}

// saysFree reports whether a run is only a word such as "Free", and is not about delivery or a gift.
func (v *view) saysFree(position int) bool {
	r := v.runs[position]
	if len(r.text) > maxLabelBytes/2 {
		return false
	}
	meaning, rest := textCues.opening(words(r.text))
	if !meaning.has(cueFree) || strings.TrimSpace(rest) != "" || v.surroundings(r.box).has(cueOthers|cueChrome|cueHidden|cueChoice) {
		return false
	}
	var around cue
	for b := r.box; b != nil && b.size() <= besideRuns && !b.holds(v.title); b = b.parent {
		around |= v.cuesOf(b)
	}
	for _, neighbour := range []int{position - 1, position + 1} {
		if neighbour >= v.titleEnd && v.adjoins(min(neighbour, position)) {
			around |= textCues.in(words(v.runs[neighbour].text))
		}
	}
	return !around.has(cueFee | cueMember)
}
