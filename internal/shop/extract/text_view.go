package extract

import (
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"
)

const (
	// maxCardRuns is the size of the largest box that is taken for one product's card.
	maxCardRuns = 40
	// maxTitleTrials bounds the boxes that are tried as the title.
	maxTitleTrials = 300
	// sameName is the likeness from which a heading repeats the title.
	sameName = 40
	// nowhere is the position of what a page does not have.
	nowhere = -1
)

// view is a layout with its landmarks: where the product's title and buy button are, and what is about other products.
type view struct {
	*layout
	figures []figure
	// title and titleEnd bound the runs of the product's name, and buy is the run of its button.
	title, titleEnd, buy int
	name                 string
}

func viewOf(l *layout, names []string, currency string) *view {
	v := &view{layout: l, figures: l.figures(currency), title: nowhere, titleEnd: nowhere, buy: nowhere}
	for _, f := range v.figures {
		for b := l.runs[f.first].box; b != nil && !f.bare && !b.mixed && b.amount != f.Decimal; b = b.parent {
			b.mixed, b.amount = b.amount != "", f.Decimal
		}
	}
	v.findTitle(names)
	v.markBuyBars()
	v.markOtherModels()
	v.markCards()
	v.markHeadedSections()
	v.findBuyButton()
	return v
}

// findTitle takes the heading, or failing that any text, that is most like what the page calls itself.
func (v *view) findTitle(names []string) {
	top, trials := 24, 0
	var found *box
	try := func(b *box, points int) {
		if trials++; b.size() == 0 || trials > maxTitleTrials {
			return
		}
		text := v.textIn(b)
		points += likeness(words(text), names)
		if points+20 <= top {
			return
		}
		if b.node.DataAtom != atom.H1 && namesAnExtra(words(text), names...) {
			return
		}
		if found != nil && isLaterEdition(b, found) {
			points -= 4
		}
		if points += v.prominence(b); points > top {
			found = b
			top, v.title, v.titleEnd, v.name = points, b.first, min(b.end, b.first+4), tidy(text)
		}
	}
	for _, b := range v.headings {
		switch b.node.DataAtom {
		case atom.H1:
			try(b, 25)
		case atom.H2:
			try(b, 5)
		default:
		}
	}
	trials = 0
	for _, r := range v.runs {
		if len(r.text) >= 5 && r.box.size() <= 3 && opensAny(names, r.text) {
			try(r.box, 0)
		}
	}
}

// isLaterEdition reports whether a heading is built like an earlier one. Of a product's editions, the first is the plain one.
func isLaterEdition(heading, earlier *box) bool {
	a, b := kindOf(heading), kindOf(earlier)
	return a.tag == b.tag && a.tag != atom.H1 && a.class == b.class && a.class != "" && earlier.first < heading.first
}

// opensAny is a quick test of whether a text's first word is in one of the names.
func opensAny(names []string, text string) bool {
	first := text[:min(len(text), 30)]
	if end := strings.IndexFunc(first, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }); end >= 0 {
		first = first[:end]
	}
	first = strings.ToLower(first)
	for _, name := range names {
		if len(text) < 2*len(name) && len(text)*4 > len(name) && len(first) > 1 && strings.Contains(name, first) {
			return true
		}
	}
	return false
}

// likeness is up to 50 for a text whose words are those of one of the names.
func likeness(text string, names []string) (points int) {
	for _, name := range names {
		common := 0
		for word := range strings.FieldsSeq(text) {
			if strings.Contains(name, " "+word+" ") {
				common += len(word) + 1
			}
		}
		points = max(points, 25*common/len(text)+25*min(common, len(name))/len(name)*common/len(text))
	}
	return points
}

// prominence is at most 20, for a heading that is named as one and has an amount soon after it.
func (v *view) prominence(heading *box) (points int) {
	var around cue
	for b, level := heading, 0; b != nil && level < 4; b, level = b.parent, level+1 {
		around |= v.cuesOf(b)
		if b.node.DataAtom == atom.Li || b.node.DataAtom == atom.A {
			points = -12
		}
	}
	if v.cuesOf(heading).has(cueTitle) {
		points += 6
	}
	if heading.linked || around.has(cueHidden|cueOthers) {
		points -= 12
	}
	if around.has(cueChrome) {
		points -= 6
	}
	for _, f := range v.figures {
		if !f.bare && f.first >= heading.first {
			return points + 14*max(60-(f.first-heading.first), 0)/60
		}
	}
	return points
}

// kind is what the boxes of one row have in common.
type kind struct {
	parent *box
	tag    atom.Atom
	class  string
}

func kindOf(b *box) kind {
	class, _, _ := strings.Cut(strings.TrimSpace(attribute(b.node, "class")), " ")
	return kind{b.parent, b.node.DataAtom, class}
}

// areAlike asks for a class or an item's tag, since bare blocks may hold anything.
func areAlike(a, b *box) bool {
	k := kindOf(a)
	return k == kindOf(b) && (k.class != "" || k.tag == atom.Li || k.tag == atom.Tr || k.tag == atom.Label)
}

// markCards sets aside the links to other products, and the boxes that repeat with a link and an amount each.
func (v *view) markCards() {
	alike, seen := map[kind][]*box{}, map[*box]bool{}
	for _, f := range v.figures {
		for b := v.runs[f.first].box; b != nil && !f.bare && !seen[b] && b.size() <= maxCardRuns && !b.holds(v.title); b = b.parent {
			if seen[b] = true; !b.linked {
				continue
			}
			k := kindOf(b)
			alike[k] = append(alike[k], b)
			b.aside = b.aside || k.tag == atom.A && (b.pictured || b.size() > f.last-f.first+1)
		}
	}
	for _, boxes := range alike {
		for _, b := range boxes {
			b.aside = b.aside || isCard(b, len(boxes))
		}
	}
}

// isCard asks more of a pair than of a row, since a buy box and a delivery box may each have a link and an icon.
func isCard(b *box, alike int) bool {
	tag := b.node.DataAtom
	return alike >= 2 && (b.showcased || tag == atom.Article) || alike >= 3 && (b.pictured && attribute(b.node, "class") != "" || tag == atom.Li)
}

// markHeadedSections sets aside what stands under a heading such as "You may also like" or "Delivery".
func (v *view) markHeadedSections() {
	for _, heading := range v.headings {
		if heading.first <= v.title || heading.size() == 0 || heading.amount != "" {
			continue
		}
		if text := words(v.textIn(heading)); !opensDigression(text) || likeness(text, []string{words(v.name)}) >= sameName {
			continue
		}
		if heading.parent.holds(v.title) && heading.node.DataAtom == atom.H2 {
			// The section has no box of its own.
			for _, r := range v.runs[heading.end:min(heading.end+maxSplitRuns, heading.parent.end)] {
				r.box.aside = true
			}
		}
		for b := heading; b != nil && !b.holds(v.title) && b.first >= heading.first-2; b = b.parent {
			if b.amount != "" {
				b.aside = true
				break
			}
		}
	}
}

func opensDigression(heading string) bool {
	opening, _ := textCues.opening(heading)
	return opening.has(cueFee) || textCues.in(heading)&(cueOthers|cuePrice) == cueOthers
}

// surroundings gives the cues of a box and its ancestors. A region that holds the title is the product's, whatever its name.
func (v *view) surroundings(b *box) cue {
	if b == nil || b.node.DataAtom == atom.Body {
		return 0
	}
	if !b.placed {
		own := v.cuesOf(b) & (cueOthers | cueShelf | cueChrome | cueOwn | cueHidden | cueChoice)
		if v.cuesOf(b).has(cueOwn | cuePrice) {
			own &^= cueChrome // As in "product-info-header".
		}
		if b.aside {
			own |= cueOthers
		}
		if b.otherModel {
			own |= cueOtherModel
		}
		if b.holds(v.title) || v.title == nowhere && b.size() > len(v.runs)/2 {
			own &= cueOwn
		}
		if b.buyBar {
			own |= cueBuyBar
		}
		b.around, b.placed = own|v.surroundings(b.parent), true
		if b.around.has(cueBuyBar) {
			b.around &^= cueChrome | cueShelf
		}
	}
	return b.around
}

// distance counts the runs from the title. What stands above it counts as further away.
func (v *view) distance(position int) int {
	if position < v.title {
		return 4 + 3*(v.title-position)
	}
	return max(position-v.titleEnd, 0)
}

func (v *view) findBuyButton() {
	for _, b := range v.controls {
		if b.size() > 6 || b.first >= len(v.runs) || v.buy != nowhere && v.distance(b.first) >= v.distance(v.buy) {
			continue
		}
		text := v.textIn(b)
		if len(text) > maxLabelBytes {
			continue
		}
		said := textCues.in(words(text))
		// A link that says "buy" is as often a guide or an advertisement.
		offers := said.has(cueBuy) && (!b.linked || len(text) <= 24) || b.node.DataAtom != atom.A && v.cuesOf(b).has(cueBuy)
		_, disabled := lookUp(b.node, "disabled")
		if offers && !disabled && !stockCuesIn(text).has(cueSoldOut|cueNotify) && !v.surroundings(b).has(cueOthers|cueChrome|cueHidden) {
			v.buy = b.first
		}
	}
}
