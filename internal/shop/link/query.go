package link

import (
	"net/url"
	"slices"
	"strings"
)

// parameters are a query's name=value pairs, in the shop's order and spelling.
type parameters []string

func splitQuery(query string) parameters {
	return strings.FieldsFunc(query, func(char rune) bool { return char == '&' })
}

func (p parameters) String() string { return strings.Join(p, "&") }

// identity spells the parameters in one way. Values of one name keep their
// order, since a shop may read only the first or the last.
func (p parameters) identity() string {
	normal := make(parameters, len(p))
	for i, pair := range p {
		name, value, _ := strings.Cut(pair, "=")
		normal[i] = normalizeComponent(name) + "=" + normalizeComponent(value)
	}
	slices.SortStableFunc(normal, func(a, b string) int { return strings.Compare(nameOf(a), nameOf(b)) })
	return normal.String()
}

func nameOf(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	return name
}

func normalizeComponent(component string) string {
	text, _ := url.QueryUnescape(component) // Cannot fail after escapeUnsafe.
	return url.QueryEscape(text)
}
