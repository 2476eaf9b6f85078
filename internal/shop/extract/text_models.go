package extract

import (
	"slices"
	"strings"
)

// A page may price bundles, extras and other models beside its product. A maker's page may have no buy box at all,
// and give its own price only in a bar that follows the reader.

// markOtherModels finds rows of like boxes that have a heading and an amount each. The boxes whose headings share
// the most words with the product's name are its own, and the rest are other models. It also marks bundles and
// add-ons.
func (v *view) markOtherModels() {
	var headings []*box
	for _, heading := range v.headings {
		if heading.first >= v.titleEnd && heading.size() > 0 && heading.amount == "" && len(headings) < maxTrials {
			headings = append(headings, heading)
		}
	}
	type column struct {
		box         *box
		sharedWords int
	}
	rows := map[boxKind][]column{}
	name := words(v.name)
	for _, heading := range headings {
		b := v.columnOf(heading, headings)
		text := words(v.textIn(heading))
		switch kind := kindOf(b); {
		case b.amount == "":
		case namesAnExtra(text, name) && v.holdsBuyControl(b):
			b.isAboutOthers = true
		case kind.class != "" && !textCues.in(text).has(cuePrice):
			rows[kind] = append(rows[kind], column{b, sharedWords(text, name)})
		}
	}
	for _, row := range rows {
		most := slices.MaxFunc(row, func(a, b column) int { return a.sharedWords - b.sharedWords }).sharedWords
		for _, c := range row {
			c.box.otherModel = len(row) > 1 && (c.sharedWords < most || most == 0)
		}
	}
}

// namesAnExtra reports whether a heading names a bundle or an add-on, while none of the product's names does.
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

// columnOf returns the largest small box in which a heading is the only one of its rank.
func (v *view) columnOf(heading *box, headings []*box) *box {
	holdsAnother := func(b *box) bool {
		return slices.ContainsFunc(headings, func(other *box) bool {
			return other != heading && other.node.DataAtom == heading.node.DataAtom && b.holds(other.first)
		})
	}
	b := heading
	for v.isSmallPart(b.parent, maxColumnRuns) && (b.parent.size() == b.size() || !holdsAnother(b.parent)) {
		b = b.parent
	}
	return b
}

// sharedWords counts the words of a name that a text has too.
func sharedWords(text, name string) (count int) {
	for word := range strings.FieldsSeq(name) {
		if hasWord(text, word) {
			count++
		}
	}
	return count
}

// markBuyBars finds the small boxes that have the product's name, one amount and a control to buy. Such a bar is the
// product's, though it is built as a header or a menu.
func (v *view) markBuyBars() {
	if v.title == nowhere {
		return
	}
	name := words(v.name)
	tried := map[*box]bool{}
	for _, f := range v.figures {
		var bar *box
		for b := v.runs[f.first].box; !f.bare && v.isSmallPart(b, maxBarRuns) && !b.mixed; b = b.parent {
			bar = b
		}
		if bar != nil && !tried[bar] && len(tried) < maxTrials {
			tried[bar] = true
			bar.buyBar = v.isInBoilerplate(v.runs[f.first].box) && v.offersByName(bar, name)
		}
	}
}

func (v *view) isInBoilerplate(b *box) bool {
	for ; b != nil && !b.holds(v.title); b = b.parent {
		if v.cuesOf(b).has(cueBoilerplate) {
			return true
		}
	}
	return false
}

// offersByName reports whether a box has the product's name and a control to buy.
func (v *view) offersByName(b *box, name string) bool {
	isName := func(r run) bool { return len(r.text) <= maxNameRatio*len(name) && words(r.text) == name }
	return slices.ContainsFunc(v.runs[b.first:b.end], isName) && v.holdsBuyControl(b)
}
