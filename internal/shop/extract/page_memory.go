package extract

import (
	"bytes"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// What reading a page allocates, in bytes. A test checks these against pages of each kind.
const (
	// bytesPerByte is for the text itself, the parser's buffer and the strings that it makes.
	bytesPerByte      = 6
	bytesPerElement   = 230
	bytesPerText      = 250
	bytesPerAttribute = 120
	// bytesPerValue is for a value in JSON-LD or microdata, or for a rule of a style sheet.
	bytesPerValue = 500
)

const (
	// maxTreeBytes is for the nodes of one page. That is some 100,000 elements with text.
	maxTreeBytes = 48 << 20
	// maxLayoutBytes leaves a part of maxTreeBytes for the product data that may follow.
	maxLayoutBytes = maxTreeBytes * 7 / 8
	// maxAttributes bounds one tag, which the tokenizer must hold whole before it can be measured.
	maxAttributes = 100_000
	// maxUnclosed is the depth at which the parser refuses a page.
	maxUnclosed = 512
	// maxAlikeUnclosed is how many identical formatting elements the parser remembers.
	maxAlikeUnclosed = 3
	// minHugeTagBytes is the shortest tag with maxAttributes: each takes a letter and a blank.
	minHugeTagBytes = 2 * maxAttributes
)

// abridge estimates the memory of a page's tree, which can be a hundred times the page's size.
// Past a limit it keeps only scripts and meta tags, which is where shops state their products.
func abridge(text []byte) (kept []byte, treeBytes int64) {
	meter := treeMeter{tokens: html.NewTokenizer(bytes.NewReader(text)), rest: text}
	end := 0
	token, ok := meter.next()
	for ; ok && treeBytes+token.cost <= maxLayoutBytes; token, ok = meter.next() {
		treeBytes += token.cost
		end += len(token.raw)
	}
	if !ok && len(meter.rest) == 0 {
		return text, treeBytes
	}
	kept = slices.Clip(text[:end]) // Appending must not write into the page.
	for ; ok; token, ok = meter.next() {
		if token.isData && treeBytes+token.cost <= maxTreeBytes {
			treeBytes += token.cost
			kept = append(kept, token.raw...)
		}
	}
	return kept, treeBytes
}

// measuredToken is a tag, a text or a comment.
type measuredToken struct {
	raw  []byte
	cost int64
	// isData is set for a meta tag and the parts of a script.
	isData bool
}

// treeMeter estimates what each token of a page adds to its tree.
type treeMeter struct {
	tokens *html.Tokenizer
	rest   []byte
	// opened is the element that the last token opened, if any.
	opened atom.Atom
	// holdsValues is set if that element is a style sheet or JSON-LD.
	holdsValues bool
	inParagraph bool
	// unclosed are the open formatting elements, which the parser copies into every block that follows.
	unclosed     []openElement
	unclosedCost int64
}

type openElement struct {
	name atom.Atom
	raw  []byte
	cost int64
}

// next measures the next token. Ok is false at the end of the page, and at a tag that is too large to measure.
func (m *treeMeter) next() (token measuredToken, ok bool) {
	if startsWithHugeTag(m.rest) {
		return token, false
	}
	kind := m.tokens.Next()
	token.raw = m.rest[:len(m.tokens.Raw())]
	m.rest = m.rest[len(token.raw):]
	parent := m.opened
	holdsValues := m.holdsValues
	m.opened, m.holdsValues = 0, false

	switch kind {
	case html.ErrorToken:
		return token, false
	case html.StartTagToken, html.SelfClosingTagToken:
		token.cost = m.open(token.raw)
		token.isData = m.opened == atom.Script || m.opened == atom.Meta
	case html.EndTagToken:
		name, _ := m.tokens.TagName()
		token.cost = m.close(atom.Lookup(name))
		token.isData = atom.Lookup(name) == atom.Script
	default:
		token.cost = bytesPerText
		token.isData = parent == atom.Script
		if holdsValues {
			token.cost += bytesPerValue * countAny(token.raw, "{,")
		}
	}
	return token, true
}

// open returns the cost of a start tag.
func (m *treeMeter) open(raw []byte) int64 {
	name, hasMore := m.tokens.TagName()
	m.opened = atom.Lookup(name)
	m.holdsValues = m.opened == atom.Style || m.opened == atom.Script && bytes.Contains(raw, []byte("ld+json"))
	m.inParagraph = m.inParagraph || m.opened == atom.P
	cost := int64(bytesPerElement)
	for hasMore {
		name, _, hasMore = m.tokens.TagAttr()
		cost += bytesPerAttribute
		if bytes.HasPrefix(name, []byte("item")) {
			cost += bytesPerValue
		}
	}
	if !isFormatting(m.opened) {
		return cost + m.unclosedCost
	}
	alike := 0
	for _, element := range m.unclosed {
		if bytes.Equal(element.raw, raw) {
			alike++
		}
	}
	if alike < maxAlikeUnclosed && len(m.unclosed) < maxUnclosed {
		m.unclosed = append(m.unclosed, openElement{name: m.opened, raw: raw, cost: cost})
		m.unclosedCost += cost
	}
	return cost
}

// close returns the cost of an end tag.
func (m *treeMeter) close(name atom.Atom) int64 {
	for i, element := range slices.Backward(m.unclosed) {
		if element.name == name {
			m.unclosed = slices.Delete(m.unclosed, i, i+1)
			m.unclosedCost -= element.cost
			break
		}
	}
	if name == atom.P && m.inParagraph {
		m.inParagraph = false
	} else if name == atom.P || name == atom.Br {
		return bytesPerElement // The parser makes an element of such an end tag if it has no start.
	}
	return 0
}

// isFormatting reports whether the parser reopens an unclosed element in each later block. Links are left out, since
// each closes the one before.
func isFormatting(name atom.Atom) bool {
	switch name {
	case atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.S, atom.Small, atom.Strike, atom.Strong,
		atom.Tt, atom.U:
		return true
	default:
		return false
	}
}

func startsWithHugeTag(text []byte) bool {
	if len(text) < minHugeTagBytes || text[0] != '<' || text[1] == '!' {
		return false
	}
	tag, _, _ := bytes.Cut(text, []byte(">"))
	return len(tag) >= minHugeTagBytes && countAny(tag, " \t\n\"'") > maxAttributes
}

func countAny(text []byte, characters string) (count int64) {
	for _, character := range []byte(characters) {
		count += int64(bytes.Count(text, []byte{character}))
	}
	return count
}
