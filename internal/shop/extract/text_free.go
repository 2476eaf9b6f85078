package extract

import (
	"errors"
	"slices"
	"strings"
	"unicode"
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
	if hasMarkedPrice(all) {
		return false
	}
	priceAt := min(v.titleEnd+buyAreaRuns, len(v.runs))
	if winner != nil && winner.shown != nil {
		priceAt = winner.shown.first
	}
	zero := isMarkedZero(all)
	for i := range v.runs {
		// It takes two of three signs: zero in the markup, a place for a price, and coming before the amount.
		comesFirst := v.title != nowhere && v.titleEnd <= i && i < priceAt
		switch {
		case zero && comesFirst && (v.saysFree(i) || v.showsZero(i)):
			return true
		case (zero || comesFirst) && v.saysFree(i) && v.isInPriceBox(&figure{first: i, last: i}):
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
	if v.adjoins(position) && v.sameLine(position) && strings.IndexFunc(v.runs[position+1].text, unicode.IsLower) == 0 {
		return false // The sentence goes on, as in "Free returns".
	}
	var around cue
	for b := r.box; b != nil && b.size() <= besideRuns && !b.holds(v.title); b = b.parent {
		around |= v.cuesOf(b)
	}
	for _, neighbour := range []int{position - 1, position + 1} {
		if v.adjoins(min(neighbour, position)) && neighbour != v.titleEnd-1 && len(v.runs[neighbour].text) <= wordyLength {
			around |= textCues.in(words(v.runs[neighbour].text))
		}
	}
	return !around.has(cueFee | cueMember)
}

// showsZero reports whether a run is a price of nothing that a reader sees.
func (v *view) showsZero(position int) bool {
	r := v.runs[position]
	return len(r.text) <= maxSuffixBytes && isZero(r.text) && markIn(r.text) != "" && v.cuesOf(r.box).has(cuePrice) &&
		!v.cuesOf(r.box).has(cuesOfRole&^cueCurrent) && !v.surroundings(r.box).has(cueOthers|cueChrome|cueHidden|cueChoice)
}
