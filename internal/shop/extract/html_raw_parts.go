package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// clues are what the walk sets aside for RDFa, embedded JSON and walls, which read them only if there are any.
type clues struct {
	// scripts are the inline scripts other than JSON-LD.
	scripts []*html.Node
	// carriers are the attributes in which platforms keep a product's JSON.
	carriers []html.Attribute
	// props are the attributes in which frameworks keep a component's state.
	props []string
	// rdfa is an element that has a type in RDFa.
	rdfa *html.Node
	// challenge is whether the page holds a captcha, which may guard no more than a form.
	challenge bool
}

// note must see every element.
func (c *clues) note(node *html.Node) {
	for _, attr := range node.Attr {
		switch attr.Key {
		case "typeof":
			c.rdfa = node
		case "data-product_variations", "data-product":
			if startsWithOneOf(attr.Val, "{[") {
				c.carriers = append(c.carriers, attr)
			}
		case "data-page", "data-props", "data-react-props", "data-state", "data-initial-state", "data-product-json", ":product":
			if startsWithOneOf(attr.Val, "{") {
				c.props = append(c.props, attr.Val)
			}
		case "src":
			c.challenge = c.challenge || node.DataAtom == atom.Iframe && strings.HasPrefix(attr.Val, "/_Incapsula_Resource")
		case "id":
			c.challenge = c.challenge || attr.Val == "px-captcha" || attr.Val == "sec-if-cpt-container"
		case "action":
			c.challenge = c.challenge || strings.Contains(strings.ToLower(attr.Val), "captcha")
		}
	}
	if node.DataAtom == atom.Script && node.FirstChild != nil && !strings.Contains(attribute(node, "type"), "ld+json") {
		c.scripts = append(c.scripts, node)
	}
}
