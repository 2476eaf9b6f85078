package extract

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// document is all that the sources and the chooser need, gathered in one walk.
type document struct {
	root *html.Node
	// link is the page's address or, if that is unknown, its canonical one. It is never nil.
	link                     *url.URL
	canonical                string
	language, title, heading string
	// meta holds the contents of meta tags by property or name.
	meta      map[string][]string
	jsonLD    []string
	microdata microdata
	clues     clues
	// isPricedOnce is set once the JSON-LD has been found to give the page's product one price.
	isPricedOnce bool
}

// setting is what an element inherits from its ancestors.
type setting struct {
	item   *thing
	struck bool
}

func parse(address string, text []byte) (*document, error) {
	root, err := html.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("the page cannot be parsed: %w", err)
	}
	placeLateParts(root)
	doc := &document{root: root, meta: map[string][]string{}}
	doc.walk(root, setting{item: &doc.microdata.loose})
	if doc.link, err = url.Parse(cmp.Or(address, doc.canonical, doc.metaValue("og:url"))); err != nil {
		doc.link = &url.URL{}
	}
	return doc, nil
}

// walk may recurse, since the parser refuses deep nesting.
func (d *document) walk(parent *html.Node, outer setting) {
	for node := parent.FirstChild; node != nil; node = node.NextSibling {
		if node.Type != html.ElementNode {
			continue
		}
		d.note(node)
		d.clues.note(node)
		inner := setting{
			item:   d.microdata.visit(node, outer),
			struck: outer.struck || isStruck(node),
		}
		if showsContent(node) {
			d.walk(node, inner)
		}
	}
}

func (d *document) note(node *html.Node) {
	switch node.DataAtom {
	case atom.Html:
		d.language = attribute(node, "lang")
	case atom.Title:
		d.title = cmp.Or(d.title, textOf(node))
	case atom.H1:
		d.heading = cmp.Or(d.heading, textOf(node))
	case atom.Meta:
		name := strings.ToLower(cmp.Or(attribute(node, "property"), attribute(node, "name")))
		if content := tidy(attribute(node, "content")); name != "" && content != "" {
			d.meta[name] = append(d.meta[name], content)
		}
	case atom.Link:
		if strings.EqualFold(attribute(node, "rel"), "canonical") {
			d.canonical = tidy(attribute(node, "href"))
		}
	case atom.Script:
		if node.FirstChild != nil && strings.Contains(strings.ToLower(attribute(node, "type")), "ld+json") {
			d.jsonLD = append(d.jsonLD, node.FirstChild.Data)
		}
	default:
	}
}

// metaValue gives the content of the first of the named meta tags that the page has.
func (d *document) metaValue(names ...string) string {
	for _, name := range names {
		if contents := d.meta[name]; len(contents) > 0 {
			return contents[0]
		}
	}
	return ""
}

// resolve reads a link found on the page. It gives nil for an empty or broken one.
func (d *document) resolve(reference string) *url.URL {
	resolved, err := d.link.Parse(reference)
	if err != nil || reference == "" {
		return nil
	}
	return resolved
}

// absolute gives a web address, or nothing.
func (d *document) absolute(reference string) string {
	if link := d.resolve(reference); link != nil && (link.Scheme == "http" || link.Scheme == "https") {
		return link.String()
	}
	return ""
}
