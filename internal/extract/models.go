package extract

import (
	"slices"
	"strings"
)

// A maker's page has no buy box. It gives its price in a bar that follows the reader, and compares the product with others.

const (
	// maxColumnRuns is the size of the largest box that is taken for one model in a comparison.
	maxColumnRuns = 80
	// maxBarRuns is the same for a bar.
	maxBarRuns = 30
)

// markOtherModels finds the rows of like boxes that have a heading and an amount each.
// Those whose headings have most of the product's name are its own.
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
		if k := kindOf(b); b.amount != "" && k.class != "" && !textCues.in(text).has(cuePrice) {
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
		for b := v.runs[f.first].box; b != nil && !f.bare && !b.mixed && b.size() <= maxBarRuns; b = b.parent {
			bar = b
		}
		if bar != nil && !tried[bar] && len(tried) < maxTitleTrials && v.title != nowhere {
			tried[bar] = true
			bar.buyBar = v.offersByName(bar, name)
		}
	}
}

func (v *view) offersByName(b *box, name string) bool {
	named, offered := false, false
	for _, r := range v.runs[b.first:b.end] {
		if len(r.text) <= maxLabelBytes {
			text := words(r.text)
			opening, rest := textCues.opening(text)
			named = named || text == name
			offered = offered || opening.has(cueBuy) && len(rest) <= maxSuffixBytes
		}
	}
	return named && offered
}
