package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/pricetide/pricetide/internal/shop/amount"
)

// layout is the page as a reader meets it: pieces of text in order, each inside its boxes.
type layout struct {
	runs     []run
	headings []*box
	controls []*box
	styles   classStyles
	// named remembers the cues of class lists, which repeat.
	named map[string]cue
	line  int
}

// run is one text node that is not blank.
type run struct {
	text string
	box  *box
	// line is shared by runs that no block element separates.
	line int
}

// box is an element, and the runs from first up to end that it holds.
type box struct {
	node       *html.Node
	parent     *box
	first, end int
	// linked and pictured say whether it holds a link to another page, and an image; showcased, an image in such a link.
	linked, pictured, showcased bool

	// own is what its tag, names and style say, once styled is set.
	own    cue
	styled bool
	// around is what it and its ancestors say, once placed is set.
	around cue
	placed bool
	// amount is that of the figures inside, and mixed is whether they differ.
	amount string
	mixed  bool
	// aside marks a box that is found to be about other products.
	aside bool
	// otherModel and buyBar are set where the view finds a box to be one.
	otherModel, buyBar bool
}

func (b *box) size() int { return b.end - b.first }

func (b *box) holds(position int) bool { return b.first <= position && position < b.end }

func layOut(root *html.Node) *layout {
	l := &layout{styles: classStyles{}, named: map[string]cue{}}
	l.fill(&box{node: root})
	return l
}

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
			b.pictured = true
		case node.Type == html.ElementNode && showsContent(node) && node.DataAtom != atom.Textarea && node.DataAtom != atom.Iframe:
			inner := &box{node: node, parent: b}
			l.breakLine(node)
			l.fill(inner)
			l.breakLine(node)
			b.linked, b.pictured = b.linked || inner.linked, b.pictured || inner.pictured
			b.showcased = b.showcased || inner.showcased || node.DataAtom == atom.A && inner.linked && inner.pictured
		}
	}
	if b.first == len(l.runs) {
		l.addUnshownPrice(b)
	}
	b.end = len(l.runs)
}

func (l *layout) noteElement(b *box) {
	switch b.node.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5:
		l.headings = append(l.headings, b)
	case atom.A:
		b.linked = leadsAway(b.node)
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

func (l *layout) add(text string, b *box) {
	if text = strings.TrimSpace(text); text == "" {
		return
	}
	// A template's indentation must not make a label look like prose.
	if len(text) <= maxValueBytes && (strings.Contains(text, "\n") || strings.Contains(text, "  ")) {
		text = strings.Join(strings.Fields(text), " ")
	}
	if len(text) <= maxSuffixBytes*2 && strings.ContainsFunc(text, isRaised) {
		text = withLoweredCents(text)
	}
	l.runs = append(l.runs, run{text: text, box: b, line: l.line})
}

// addUnshownPrice takes the price that an empty element holds for a script to show.
// A whole number is left, as it may be in hundredths.
func (l *layout) addUnshownPrice(b *box) {
	for _, a := range b.node.Attr {
		if (a.Key == "data-price" || a.Key == "data-product-price" || a.Key == "data-price-amount") &&
			amount.IsPlain(a.Val) && strings.Contains(a.Val, ".") && !amount.MayBeGrouped(a.Val) {
			l.add(a.Val, &box{node: b.node, parent: b, first: b.first, end: b.first + 1, own: cuePrice | cueHidden, styled: true})
			return
		}
	}
}

func (l *layout) breakLine(node *html.Node) {
	switch node.DataAtom {
	case atom.Span, atom.A, atom.B, atom.Strong, atom.I, atom.Em, atom.Small, atom.Big, atom.Sup, atom.Sub, atom.Font,
		atom.Bdi, atom.Del, atom.Ins, atom.S, atom.Strike, atom.U, atom.Abbr, atom.Label, atom.Data, atom.Mark:
	default:
		l.line++
	}
}

func leadsAway(link *html.Node) bool {
	href := attribute(link, "href")
	return href != "" && href[0] != '#' && href[0] != '?' && !strings.HasPrefix(href, "javascript")
}

// textIn gives the start of a box's text.
func (l *layout) textIn(b *box) string {
	var text strings.Builder
	for _, r := range l.runs[b.first:min(b.end, b.first+4)] {
		text.WriteString(r.text[:min(len(r.text), maxLabelBytes*2)])
		text.WriteByte(' ')
	}
	return text.String()
}

// shared gives the smallest box that holds two runs.
func (l *layout) shared(a, b int) *box {
	outer := l.runs[a].box
	for !outer.holds(b) {
		outer = outer.parent
	}
	return outer
}
