package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// rawParts are the parts of a page that only some sources read. They are noted in the one pass over the tree, and
// parsed when needed.
type rawParts struct {
	// scripts are the inline scripts other than JSON-LD.
	scripts []*html.Node
	// productJSON are the attributes in which platforms keep a product's JSON.
	productJSON []html.Attribute
	// props are the attributes in which frameworks keep a component's state.
	props []string
	// rdfa is any one element that has a type in RDFa.
	rdfa *html.Node
	// challenge is whether the page holds a captcha, which may guard no more than a form.
	challenge bool
}

// note must be called for every element.
func (p *rawParts) note(node *html.Node) {
	for _, attr := range node.Attr {
		switch attr.Key {
		case "typeof":
			p.rdfa = node
		case "data-product_variations", "data-product":
			if startsWithOneOf(attr.Val, "{[") {
				p.productJSON = append(p.productJSON, attr)
			}
		case "data-page", "data-props", "data-react-props", "data-state", "data-initial-state", "data-product-json",
			":product":
			if startsWithOneOf(attr.Val, "{") {
				p.props = append(p.props, attr.Val)
			}
		default:
			p.challenge = p.challenge || marksCaptcha(node, attr)
		}
	}
	isInlineScript := node.DataAtom == atom.Script && node.FirstChild != nil
	if isInlineScript && !strings.Contains(attribute(node, "type"), "ld+json") {
		p.scripts = append(p.scripts, node)
	}
}

// marksCaptcha reports whether an attribute shows its element to be a captcha.
func marksCaptcha(node *html.Node, attr html.Attribute) bool {
	switch attr.Key {
	case "src":
		return node.DataAtom == atom.Iframe && strings.HasPrefix(attr.Val, "/_Incapsula_Resource")
	case "id":
		return attr.Val == "px-captcha" || attr.Val == "sec-if-cpt-container"
	case "action":
		return strings.Contains(strings.ToLower(attr.Val), "captcha")
	}
	return false
}
