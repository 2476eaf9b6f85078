package robots

import (
	"strings"

	"github.com/pricetide/pricetide/internal/shop/link"
)

const (
	allow    = "allow"
	disallow = "disallow"
)

// rule is one Allow or Disallow line.
type rule struct {
	directive string
	pattern   string // Normalised: "*" is a wildcard, and "$" can only be the last byte.
}

func newRule(directive, pattern string) rule {
	body, anchored := strings.CutSuffix(pattern, "$")
	pattern = unescapeQuery(strings.ReplaceAll(link.NormalizeEscapes(body), "$", "%24"))
	if anchored {
		pattern += "$"
	}
	return rule{directive, pattern}
}

// matches reports whether the pattern matches a target. It takes the earliest place for each piece
// between wildcards. That leaves the most room for the rest, so it never has to go back.
func (r rule) matches(target string) bool {
	pattern, anchored := strings.CutSuffix(r.pattern, "$")
	piece, pattern, wild := strings.Cut(pattern, "*")
	target, found := strings.CutPrefix(target, piece)
	for found && wild {
		piece, pattern, wild = strings.Cut(pattern, "*")
		if anchored && !wild {
			return strings.HasSuffix(target, piece)
		}
		_, target, found = strings.Cut(target, piece)
	}
	return found && (!anchored || target == "")
}

var (
	specialCharacters = strings.NewReplacer("*", "%2A", "$", "%24")
	queryDelimiters   = strings.NewReplacer(
		"%3A", ":",
		"%2F", "/",
		"%3F", "?",
		"%40", "@",
		"%2C", ",",
		"%5B", "[",
		"%5D", "]",
	)
)

// escapeTarget escapes a path and query in the same way as a pattern that matches them literally.
func escapeTarget(target string) string {
	return specialCharacters.Replace(link.NormalizeEscapes(target))
}

// unescapeQuery unescapes the delimiters that mean the same in a query either way.
func unescapeQuery(text string) string {
	path, query, found := strings.Cut(text, "?")
	if !found {
		return text
	}
	return path + "?" + queryDelimiters.Replace(query)
}
