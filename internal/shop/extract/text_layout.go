package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/pricetide/pricetide/internal/shop/amount"
)

// layout is the page as a person reads it: runs of text in order, each inside its boxes.
type layout struct {
	runs     []run
	headings []*box
	// controls are the links and buttons.
	controls []*box
	styles   classStyles
	// cuesByNames caches the cues of class lists, which repeat.
	cuesByNames map[string]cue
	// line is the number of the line that is being filled.
	line int
}

// run is one text node that is not blank.
type run struct {
	text string
	box  *box
	// line is shared by runs that no block element separates.
	line int
}

// box is an element. It holds the runs from first up to, but not including, end.
type box struct {
	node       *html.Node
	parent     *box
	first, end int

	hasLink        bool // It holds a link to another page.
	hasImage       bool
	hasLinkedImage bool // It holds an image inside such a link.

	// own caches layout.cuesOf, and around caches view.surroundings.
	own, around       cue
	hasOwn, hasAround bool

	// The view sets the rest.

	amount        string // The amount of the figures inside, if there are any.
	mixed         bool   // The figures inside differ.
	isAboutOthers bool   // It is about other products or services.
	otherModel    bool   // It is another model's column in a comparison.
	buyBar        bool   // It is a bar that offers the page's product.
}

// size counts the runs in the box.
func (b *box) size() int { return b.end - b.first }

func (b *box) holds(position int) bool { return b.first <= position && position < b.end }

func layOut(root *html.Node) *layout {
	l := &layout{styles: classStyles{}, cuesByNames: map[string]cue{}}
	l.fill(&box{node: root})
	return l
}

// fill lays out the content of a box.
func (l *layout) fill(b *box) {
	b.first = len(l.runs)
	l.noteElement(b)
	for node := b.node.FirstChild; node != nil; node = node.NextSibling {
		switch {
		case node.Type == html.TextNode:
			l.add(node.Data, b)
		case node.DataAtom == atom.Style && node.FirstChild != nil:
			l.styles.read(node.FirstChild.Data)
		case node.DataAtom == atom.Img:
			b.hasImage = true
		case node.DataAtom == atom.Textarea, node.DataAtom == atom.Iframe:
		case node.Type == html.ElementNode && showsContent(node):
			l.fillChild(b, node)
		}
	}
	if b.first == len(l.runs) {
		l.addUnshownPrice(b)
	}
	b.end = len(l.runs)
}

func (l *layout) fillChild(parent *box, node *html.Node) {
	child := &box{node: node, parent: parent}
	l.breakLine(node)
	l.fill(child)
	l.breakLine(node)

	isImageLink := node.DataAtom == atom.A && child.hasLink && child.hasImage
	parent.hasLink = parent.hasLink || child.hasLink
	parent.hasImage = parent.hasImage || child.hasImage
	parent.hasLinkedImage = parent.hasLinkedImage || child.hasLinkedImage || isImageLink
}

func (l *layout) noteElement(b *box) {
	switch b.node.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5:
		l.headings = append(l.headings, b)
	case atom.A:
		b.hasLink = leadsAway(b.node)
		l.controls = append(l.controls, b)
	case atom.Button:
		l.controls = append(l.controls, b)
	case atom.Input:
		if kind := attribute(b.node, "type"); kind == "submit" || kind == "button" || kind == "image" {
			l.add(attribute(b.node, "value")+" "+attribute(b.node, "alt"), b)
			l.controls = append(l.controls, b)
		}
	default:
	}
}

// add appends a run, unless the text is blank.
func (l *layout) add(text string, b *box) {
	text = strings.TrimSpace(text)
	if text == "" {
		return
	}
	// A template's indentation must not make a label look like prose.
	if len(text) <= maxValueBytes && (strings.Contains(text, "\n") || strings.Contains(text, "  ")) {
		text = strings.Join(strings.Fields(text), " ")
	}
	if len(text) <= maxAmountBytes && strings.ContainsFunc(text, isRaised) {
		text = withLoweredCents(text)
	}
	l.runs = append(l.runs, run{text: text, box: b, line: l.line})
}

// addUnshownPrice adds the price that an empty element holds for a script to show. It skips a whole number, which
// may count cents.
func (l *layout) addUnshownPrice(b *box) {
	for _, a := range b.node.Attr {
		isPrice := a.Key == "data-price" || a.Key == "data-product-price" || a.Key == "data-price-amount"
		if isPrice && amount.IsPlain(a.Val) && !isWholeNumber(a.Val) && !amount.MayBeGrouped(a.Val) {
			hidden := &box{node: b.node, parent: b, first: b.first, end: b.first + 1}
			hidden.own, hidden.hasOwn = cuePrice|cueHidden, true
			l.add(a.Val, hidden)
			return
		}
	}
}

// breakLine starts a new line, unless the element is inline.
func (l *layout) breakLine(node *html.Node) {
	switch node.DataAtom {
	case atom.Span, atom.A, atom.B, atom.Strong, atom.I, atom.Em, atom.Small, atom.Big, atom.Sup, atom.Sub,
		atom.Font, atom.Bdi, atom.Del, atom.Ins, atom.S, atom.Strike, atom.U, atom.Abbr, atom.Label, atom.Data,
		atom.Mark:
	default:
		l.line++
	}
}

// leadsAway reports whether a link goes to another page.
func leadsAway(link *html.Node) bool {
	href := attribute(link, "href")
	return href != "" && href[0] != '#' && href[0] != '?' && !strings.HasPrefix(href, "javascript")
}

// textIn returns the start of a box's text.
func (l *layout) textIn(b *box) string {
	var text strings.Builder
	for _, r := range l.runs[b.first:min(b.end, b.first+maxHeadingRuns)] {
		text.WriteString(firstBytes(r.text, maxHeadingBytes))
		text.WriteByte(' ')
	}
	return text.String()
}

// commonBox returns the smallest box that holds two runs.
func (l *layout) commonBox(a, b int) *box {
	outer := l.runs[a].box
	for !outer.holds(b) {
		outer = outer.parent
	}
	return outer
}

// sameLine reports whether the run at a position and the next are on one line.
func (l *layout) sameLine(position int) bool { return l.runs[position].line == l.runs[position+1].line }
