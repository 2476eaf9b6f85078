package extract

import (
	"slices"
	"strings"
	"unicode"
)

// tidy makes a page's text one bounded line of valid UTF-8 with no control characters.
func tidy(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(clip(text), ""), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}), " ")
}

// clip bounds a value that is taken from a page.
func clip(text string) string { return firstBytes(text, maxValueBytes) }

const blanks = " \t\r\n"

func startsWithOneOf(text, characters string) bool {
	return text != "" && strings.IndexByte(characters, text[0]) >= 0
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

func firstBytes(text string, count int) string { return text[:min(len(text), count)] }

func lastBytes(text string, count int) string { return text[max(len(text)-count, 0):] }
