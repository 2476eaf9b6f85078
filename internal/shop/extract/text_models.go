package extract

import (
	"slices"
	"strings"
)

// A page may price bundles, extras and other models beside its product. A maker's page may have no buy box at all,
// and give its own price only in a bar that follows the reader.

const (
	// maxColumnRuns is the size of the largest box that is taken for one model in a comparison.
	maxColumnRuns = 80
	// maxBarRuns is the same for a bar.
	maxBarRuns = 30
)

// markOtherModels finds the rows of like boxes that have a heading and an amount each.
// Those whose headings have most of the product's name are its own. It also sets aside bundles and add-ons.
func (v *view) markOtherModels() {
	var priced []*box
	for _, heading := range v.headings {
		if heading.first >= v.titleEnd && heading.size() > 0 && heading.amount == "" && len(priced) < maxTitleTrials {
			priced = append(priced, heading)
		}
	}
	type column struct {
		box    *box
		shared int
	}
	rows := map[kind][]column{}
	name := words(v.name)
	for _, heading := range priced {
		b := v.columnOf(heading, priced)
		text := words(v.textIn(heading))
		if b.amount != "" && namesAnExtra(text, name) && v.holdsBuyControl(b) {
			b.aside = true
		} else if k := kindOf(b); b.amount != "" && k.class != "" && !textCues.in(text).has(cuePrice) {
			rows[k] = append(rows[k], column{b, sharedWords(text, name)})
		}
	}
	for _, row := range rows {
		top := slices.MaxFunc(row, func(a, b column) int { return a.shared - b.shared }).shared
		for _, c := range row {
			c.box.otherModel = len(row) > 1 && (c.shared < top || top == 0)
		}
	}
}

// namesAnExtra reports whether a heading is that of a bundle or an add-on, which the product is not.
func namesAnExtra(heading string, names ...string) bool {
	isExtra := func(text string) bool { return textCues.in(text).has(cueExtra) }
	return isExtra(heading) && !textCues.in(heading).has(cueChoice) && !slices.ContainsFunc(names, isExtra)
}

func (v *view) holdsBuyControl(b *box) bool {
	return slices.ContainsFunc(v.runs[b.first:b.end], func(r run) bool { return isBuyLabel(r.text) })
}

func isBuyLabel(text string) bool {
	if len(text) > maxLabelBytes {
		return false
	}
	opening, rest := textCues.opening(words(text))
	return opening.has(cueBuy) && len(rest) <= maxSuffixBytes
}

// columnOf gives the largest small box in which a heading is the only one of its rank.
func (v *view) columnOf(heading *box, headings []*box) *box {
	holdsAnother := func(b *box) bool {
		return slices.ContainsFunc(headings, func(other *box) bool {
			return other != heading && other.node.DataAtom == heading.node.DataAtom && b.holds(other.first)
		})
	}
	b := heading
	for b.parent != nil && b.parent.size() <= maxColumnRuns && !b.parent.holds(v.title) && (b.parent.size() == b.size() || !holdsAnother(b.parent)) {
		b = b.parent
	}
	return b
}

// sharedWords counts the words of a name that a text has too.
func sharedWords(text, name string) (count int) {
	for word := range strings.FieldsSeq(name) {
		if strings.Contains(text, " "+word+" ") {
			count++
		}
	}
	return count
}

// markBuyBars finds the small boxes that have the product's name, one amount and a control to buy.
// Such a bar is the product's, though it is built as a header or a menu.
func (v *view) markBuyBars() {
	name := words(v.name)
	tried := map[*box]bool{}
	for _, f := range v.figures {
		var bar *box
		for b := v.runs[f.first].box; b != nil && !f.bare && !b.mixed && b.size() <= maxBarRuns && !b.holds(v.title); b = b.parent {
			bar = b
		}
		if bar != nil && !tried[bar] && len(tried) < maxTitleTrials && v.title != nowhere {
			tried[bar] = true
			bar.buyBar = v.isInChrome(v.runs[f.first].box) && v.offersByName(bar, name)
		}
	}
}

func (v *view) isInChrome(b *box) bool {
	for ; b != nil && !b.holds(v.title); b = b.parent {
		if v.cuesOf(b).has(cueChrome) {
			return true
		}
	}
	return false
}

func (v *view) offersByName(b *box, name string) bool {
	isName := func(r run) bool { return len(r.text) <= 2*len(name) && words(r.text) == name }
	return slices.ContainsFunc(v.runs[b.first:b.end], isName) && v.holdsBuyControl(b)
}

// isOutOfPlace reports whether an amount is where extras are sold, or in prose that does not call it a price.
// A region that holds the buy button too is the product's own form, whatever its name.
func (v *view) isOutOfPlace(s *shown) bool {
	region := s.region & (cueChoice | cueShelf)
	if v.buy != nowhere {
		region &^= v.surroundings(v.shared(s.first, v.buy))
	}
	return region != 0 && !s.cues.has(cueOnce) || slices.Contains(s.reasons, reasonSentence) && !s.cues.has(cuePrice|cueCurrent)
}
