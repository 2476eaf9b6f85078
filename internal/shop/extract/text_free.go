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
func isMarkedZero(all []sourceEvidence) bool {
	return slices.ContainsFunc(all, func(t sourceEvidence) bool { return t.hasZero }) && !hasMarkedPrice(all)
}

// hasMarkedPrice reports whether a source that is not weak gives the product a price, or any gives a range.
func hasMarkedPrice(all []sourceEvidence) bool {
	return slices.ContainsFunc(all, func(t sourceEvidence) bool {
		return t.hasPrice() && !t.prices[0].origin.isWeak() || len(t.bounds) > 0
	})
}

// isFree reports whether the page says "free" where its product's price belongs, so that the winner would be the
// price of an add-on. The winner may be nil.
func (v *view) isFree(all []sourceEvidence, winner *candidate) bool {
	if hasMarkedPrice(all) {
		return false
	}
	priceAt := min(v.titleEnd+buyAreaRuns, len(v.runs))
	if winner != nil && winner.inText != nil {
		priceAt = winner.inText.first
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
	if len(r.text) > maxBadgeBytes || !textCues.whole(words(r.text)).has(cueFree) {
		return false
	}
	if v.surroundings(r.box).has(cuesOffProduct | cueChoice) {
		return false
	}
	isContinued := v.adjoins(position) && v.sameLine(position)
	if isContinued && strings.IndexFunc(v.runs[position+1].text, unicode.IsLower) == 0 {
		return false // The sentence goes on, as in "Free returns".
	}
	var around cue
	for b := r.box; v.isSmallPart(b, besideRuns); b = b.parent {
		around |= v.cuesOf(b)
	}
	for _, neighbour := range []int{position - 1, position + 1} {
		if !v.adjoins(min(neighbour, position)) || neighbour == v.titleEnd-1 {
			continue
		}
		if text := v.runs[neighbour].text; len(text) <= maxNeighbourBytes {
			around |= textCues.in(words(text))
		}
	}
	return !around.has(cueFee | cueMember)
}

// showsZero reports whether a run is a visible price of zero for the product.
func (v *view) showsZero(position int) bool {
	r := v.runs[position]
	if len(r.text) > maxSuffixBytes || !isZero(r.text) || markIn(r.text) == "" {
		return false
	}
	cues := v.cuesOf(r.box)
	isPlainPrice := cues.has(cuePrice) && !cues.has(cuesOfRole&^cueCurrent)
	return isPlainPrice && !v.surroundings(r.box).has(cuesOffProduct|cueChoice)
}
