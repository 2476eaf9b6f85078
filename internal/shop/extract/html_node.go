package extract

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// maxValueBytes bounds any one name, link or amount taken from a page.
	maxValueBytes = 2048
	// maxTextNodes bounds the reading of one element's text, which nested elements would repeat.
	maxTextNodes = 64
)

func attribute(node *html.Node, key string) string {
	value, _ := lookUp(node, key)
	return value
}

func lookUp(node *html.Node, key string) (value string, present bool) {
	for i := range node.Attr {
		if node.Attr[i].Key == key {
			return node.Attr[i].Val, true
		}
	}
	return "", false
}

// showsContent reports whether a browser displays an element's children as text.
func showsContent(node *html.Node) bool {
	switch node.DataAtom {
	case atom.Template:
		return attribute(node, "shadowrootmode") != ""
	case atom.Script, atom.Style, atom.Noscript, atom.Svg, atom.Title:
		return false
	default:
		return true
	}
}

func isStruck(node *html.Node) bool {
	return node.DataAtom == atom.Del || node.DataAtom == atom.S || node.DataAtom == atom.Strike
}

// textOf returns the start of an element's text, without what is struck through.
func textOf(element *html.Node) string {
	var (
		text   strings.Builder
		visits int
		gather func(*html.Node)
	)
	gather = func(parent *html.Node) {
		for node := range parent.ChildNodes() {
			if visits >= maxTextNodes || text.Len() >= maxValueBytes {
				return
			}
			visits++
			switch {
			case node.Type == html.TextNode:
				if startsCents(text.String(), node) {
					text.WriteByte('.')
				}
				text.WriteString(clip(node.Data))
			case node.DataAtom == atom.Br:
				text.WriteByte(' ')
			case showsContent(node) && !isStruck(node):
				gather(node)
			}
		}
	}
	gather(element)
	return tidy(text.String())
}

// startsCents reports whether a text node is two digits in an element of their own
// that follow a whole number, as in "19<sup>99</sup>", which must not read as 1999.
func startsCents(before string, node *html.Node) bool {
	before = strings.TrimSpace(before)
	rest := strings.TrimSpace(node.Data)
	return len(rest)-len(strings.TrimLeftFunc(rest, unicode.IsDigit)) == centsDigits &&
		strings.TrimRightFunc(before, unicode.IsDigit) != before
}
