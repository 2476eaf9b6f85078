package extract

import (
	"net/url"
	"slices"
	"strings"
)

// subject tells the page's own product, and the variant that its link names, from the rest.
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

// fit is above zero if a product seems to be the page's own, and below if it seems to be another.
func (s subject) fit(p *product) (fit int) {
	if link := s.doc.resolve(p.link); link != nil && len(s.paths) > 0 {
		fit = -1
		if slices.Contains(s.paths, pathOf(link)) {
			fit = 3
		}
	}
	name := words(p.title)
	switch {
	case p.title == "" || len(s.names) == 0:
		return fit
	case slices.Contains(s.names, name):
		return fit + 3
	case slices.ContainsFunc(s.names, func(own string) bool { return strings.Contains(own, name) || strings.Contains(name, own) }):
		return fit + 2
	case slices.ContainsFunc(s.names, func(own string) bool { return hasEveryWord(own, name) }):
		return fit + 1
	}
	return fit - 1
}

// hasEveryWord reports whether a name of several words is in another in any order, as "Fan, Acme" is in "Acme Desk Fan".
func hasEveryWord(name, part string) bool {
	wanted := strings.Fields(part)
	return len(wanted) > 1 && !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(name, " "+word+" ") })
}

// foreign is the fit of a product whose name and link both differ from the page's.
const foreign = -2

// ownProducts keeps the products of each source that fit the page best.
func (s subject) ownProducts(found [][]*product) [][]*product {
	least := foreign + 1
	for _, products := range found {
		if slices.ContainsFunc(products, func(p *product) bool { return !p.isPage && s.fit(p) > 0 }) {
			least = 0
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

// otherVariant is the match of an offer whose link contradicts the page's.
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

// parametersOf includes those in the fragment, and leaves out campaign tags.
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
