package extract

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// surroundings returns the cues of the region that a box is in: its own and its ancestors'.
func (v *view) surroundings(b *box) cue {
	if b == nil || b.node.DataAtom == atom.Body {
		return 0
	}
	if !b.hasAround {
		b.around, b.hasAround = v.regionCues(b)|v.surroundings(b.parent), true
		if b.around.has(cueBuyBar) {
			b.around &^= cueBoilerplate | cueCarousel
		}
	}
	return b.around
}

// regionCues returns what one box says of the region that it forms. A box that holds the title is the product's,
// whatever its name.
func (v *view) regionCues(b *box) cue {
	cues := v.cuesOf(b) & (cueOthers | cueCarousel | cueBoilerplate | cueOwn | cueHidden | cueChoice)
	if v.cuesOf(b).has(cueOwn | cuePrice) {
		cues &^= cueBoilerplate // As in "product-info-header".
	}
	if b.isAboutOthers {
		cues |= cueOthers
	}
	if b.otherModel {
		cues |= cueOtherModel
	}
	if b.holds(v.title) || v.title == nowhere && b.size() > len(v.runs)/2 {
		cues &= cueOwn
	}
	if b.buyBar {
		cues |= cueBuyBar
	}
	return cues
}

// boxKind is what the boxes of one row have in common: their parent, their tag and their first class.
type boxKind struct {
	parent *box
	tag    atom.Atom
	class  string
}

func kindOf(b *box) boxKind {
	class, _, _ := strings.Cut(strings.TrimSpace(attribute(b.node, "class")), " ")
	return boxKind{b.parent, b.node.DataAtom, class}
}

// areAlike reports whether two boxes are of one row. They need a class or a tag that repeats, since bare blocks may
// hold anything.
func areAlike(a, b *box) bool {
	k := kindOf(a)
	return k == kindOf(b) && (k.class != "" || k.tag == atom.Li || k.tag == atom.Tr || k.tag == atom.Label)
}

// markCards marks the links to other products, and the boxes that repeat with a link and an amount each.
func (v *view) markCards() {
	alike := map[boxKind][]*box{}
	seen := map[*box]bool{}
	for _, f := range v.figures {
		if f.bare {
			continue
		}
		for b := v.runs[f.first].box; v.isSmallPart(b, maxCardRuns) && !seen[b]; b = b.parent {
			seen[b] = true
			if !b.hasLink {
				continue
			}
			kind := kindOf(b)
			alike[kind] = append(alike[kind], b)
			if kind.tag == atom.A && (b.hasImage || b.size() > f.size()) {
				b.isAboutOthers = true
			}
		}
	}
	for _, boxes := range alike {
		for _, b := range boxes {
			b.isAboutOthers = b.isAboutOthers || isCard(b, len(boxes))
		}
	}
}

// isCard reports whether a box, one of count that are alike, is a product card. A pair needs plainer signs than a
// row, since a buy box and a delivery box may each have a link and an icon.
func isCard(b *box, count int) bool {
	tag := b.node.DataAtom
	isPlainly := b.hasLinkedImage || tag == atom.Article
	isLikely := b.hasImage && attribute(b.node, "class") != "" || tag == atom.Li
	return isPlainly && count >= minCardsInPair || isLikely && count >= minCardsInRow
}

// markHeadedSections marks the sections under headings such as "You may also like" or "Delivery".
func (v *view) markHeadedSections() {
	for _, heading := range v.headings {
		if heading.first <= v.title || heading.size() == 0 || heading.amount != "" {
			continue
		}
		text := words(v.textIn(heading))
		if !isOffTopicHeading(text) || likeness(text, []string{words(v.name)}) >= sameNameLikeness {
			continue
		}
		if heading.parent.holds(v.title) && heading.node.DataAtom == atom.H2 {
			// The section has no box of its own.
			for _, r := range v.runs[heading.end:min(heading.end+maxSplitRuns, heading.parent.end)] {
				r.box.isAboutOthers = true
			}
		}
		for b := heading; b != nil && !b.holds(v.title) && b.first >= heading.first-maxLabelDistance; b = b.parent {
			if b.amount != "" {
				b.isAboutOthers = true
				break
			}
		}
	}
}

func isOffTopicHeading(heading string) bool {
	opening, _ := textCues.opening(heading)
	return opening.has(cueFee) || textCues.in(heading)&(cueOthers|cuePrice) == cueOthers
}
