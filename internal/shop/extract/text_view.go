package extract

import (
	"golang.org/x/net/html/atom"
)

// nowhere is the position of something that a page does not have. Like the result of slices.Index, it is less than
// every real position.
const nowhere = -1

// view is a layout with its figures and its landmarks: the product's title, its buy button, and the regions that are
// about other products.
type view struct {
	*layout
	figures []figure
	// title and titleEnd bound the runs of the product's name, or are nowhere.
	title, titleEnd int
	name            string
	// buy is the first run of the buy button, or nowhere.
	buy int
}

// viewOf finds the figures and landmarks of a layout. Names are what the page calls its product, prepared by words.
func viewOf(l *layout, names []string, currency string) *view {
	v := &view{layout: l, figures: l.figures(currency), title: nowhere, titleEnd: nowhere, buy: nowhere}
	v.markAmounts()
	v.findTitle(names)
	v.markBuyBars()
	v.markOtherModels()
	v.markCards()
	v.markHeadedSections()
	v.findBuyButton()
	return v
}

// markAmounts records in each box the amount that it holds, or that it holds several.
func (v *view) markAmounts() {
	for _, f := range v.figures {
		if f.bare {
			continue
		}
		for b := v.runs[f.first].box; b != nil && !b.mixed && b.amount != f.Decimal; b = b.parent {
			b.mixed = b.amount != ""
			b.amount = f.Decimal
		}
	}
}

func (v *view) isInTitle(position int) bool { return v.title <= position && position < v.titleEnd }

// isSmallPart reports whether a box exists, has at most maxRuns runs, and does not hold the title.
func (v *view) isSmallPart(b *box, maxRuns int) bool {
	return b != nil && b.size() <= maxRuns && !b.holds(v.title)
}

// distance counts the runs from the title. A run above the title counts as further away.
func (v *view) distance(position int) int {
	if position < v.title {
		return aboveTitlePenalty + aboveTitleFactor*(v.title-position)
	}
	return max(position-v.titleEnd, 0)
}

// findBuyButton takes the working buy button that is nearest to the title.
func (v *view) findBuyButton() {
	for _, b := range v.controls {
		isNearer := v.buy == nowhere || v.distance(b.first) < v.distance(v.buy)
		if isNearer && v.isBuyButton(b) {
			v.buy = b.first
		}
	}
}

func (v *view) isBuyButton(control *box) bool {
	if control.size() > maxButtonRuns || control.first >= len(v.runs) {
		return false
	}
	text := v.textIn(control)
	if len(text) > maxLabelBytes {
		return false
	}
	saysBuy := textCues.in(words(text)).has(cueBuy) && (!control.hasLink || len(text) <= maxBuyLinkBytes)
	isNamedBuy := control.node.DataAtom != atom.A && v.cuesOf(control).has(cueBuy)
	_, disabled := lookUp(control.node, "disabled")
	if !saysBuy && !isNamedBuy || disabled {
		return false
	}
	return !stockCuesIn(text).has(cueSoldOut|cueNotify) && !v.surroundings(control).has(cuesOffProduct)
}
