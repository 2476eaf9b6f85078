package extract

import (
	"net/url"
	"slices"
	"strings"
)

// subject is what a page is about, going by its names and its link. It picks the page's own product, and the variant
// that the link names, from all that the markup describes.
type subject struct {
	doc *document
	// names and paths are what the page calls itself.
	names, paths []string
	parameters   url.Values
}

func subjectOf(doc *document) subject {
	s := subject{doc: doc, parameters: parametersOf(doc.link)}
	for _, name := range [...]string{doc.heading, doc.title, doc.metaValue("og:title")} {
		if name != "" {
			s.names = append(s.names, words(name))
		}
	}
	for _, link := range [...]string{doc.link.String(), doc.canonical, doc.metaValue("og:url")} {
		if resolved := doc.resolve(link); resolved != nil {
			s.paths = append(s.paths, pathOf(resolved))
		}
	}
	return s
}

// fit is above zero if a product seems to be the page's own, and below zero if it seems to be another.
func (s subject) fit(p *product) int { return s.linkFit(p.link) + s.nameFit(p.title) }

func (s subject) linkFit(reference string) int {
	switch link := s.doc.resolve(reference); {
	case link == nil || len(s.paths) == 0:
		return 0
	case slices.Contains(s.paths, pathOf(link)):
		return fitSameLink
	}
	return fitOtherLink
}

func (s subject) nameFit(title string) int {
	name := words(title)
	overlaps := func(own string) bool { return strings.Contains(own, name) || strings.Contains(name, own) }
	switch {
	case title == "" || len(s.names) == 0:
		return 0
	case slices.Contains(s.names, name):
		return fitSameName
	case slices.ContainsFunc(s.names, overlaps):
		return fitNameContains
	case slices.ContainsFunc(s.names, func(own string) bool { return hasEveryWord(own, name) }):
		return fitSameWords
	}
	return fitOtherName
}

// hasEveryWord reports whether a name has all of several words in any order, as "Acme Desk Fan" has "Fan, Acme".
func hasEveryWord(name, part string) bool {
	wanted := strings.Fields(part)
	return len(wanted) > 1 && !slices.ContainsFunc(wanted, func(word string) bool { return !hasWord(name, word) })
}

// ownProducts keeps the products of each source that fit the page best.
func (s subject) ownProducts(found [][]*product) [][]*product {
	least := fitOfAnother + 1
	for _, products := range found {
		if slices.ContainsFunc(products, func(p *product) bool { return !p.isPage && s.fit(p) > 0 }) {
			least = 0 // One product is known to fit, so those in doubt can go.
		}
	}
	own := make([][]*product, len(found))
	for i, products := range found {
		var offered, bare []*product
		for _, p := range products {
			switch {
			case s.fit(p) < least:
			case len(p.offers) > 0:
				offered = append(offered, p)
			default:
				bare = append(bare, p)
			}
		}
		own[i] = append(best(offered, s.fit), best(bare, s.fit)...)
	}
	return own
}

// otherVariant is the score of an offer whose link contradicts the page's. It is below that of an offer with no link.
const otherVariant = -1

// match counts the ways in which the page's link names an offer.
func (s subject) match(o *offer) (match int) {
	if link := s.doc.resolve(o.link); link != nil && !strings.HasPrefix(o.link, "#") {
		for key, values := range parametersOf(link) {
			switch wanted, given := s.parameters[key]; {
			case given && !strings.EqualFold(wanted[0], values[0]):
				return otherVariant
			case given:
				match++
			}
		}
		if pathOf(link) == pathOf(s.doc.link) {
			match++
		}
	}
	for _, values := range s.parameters {
		if o.sku != "" && strings.EqualFold(values[0], o.sku) {
			match++
		}
	}
	return match
}

// namesVariant reports whether the link has a parameter by which shops commonly pick a variant.
func (s subject) namesVariant() bool {
	for key := range s.parameters {
		for _, part := range [...]string{"variant", "variation", "attribute_", "sku", "size", "color", "colour"} {
			if strings.Contains(strings.ToLower(key), part) {
				return true
			}
		}
	}
	return false
}

// parametersOf returns the parameters in a link's query and fragment, without campaign tags.
func parametersOf(link *url.URL) url.Values {
	parameters, _ := url.ParseQuery(link.RawQuery + "&" + link.Fragment) // What is well formed is enough.
	for key := range parameters {
		if strings.HasPrefix(key, "utm_") {
			delete(parameters, key)
		}
	}
	return parameters
}

func pathOf(link *url.URL) string { return strings.ToLower(strings.Trim(link.Path, "/")) }

// best keeps the items with the highest score, in order.
func best[T any](items []T, score func(T) int) (kept []T) {
	top := 0
	for _, item := range items {
		switch points := score(item); {
		case len(kept) == 0 || points > top:
			kept, top = append(kept[:0], item), points
		case points == top:
			kept = append(kept, item)
		}
	}
	return kept
}
