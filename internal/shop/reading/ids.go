package reading

import (
	"strings"
	"unicode"
)

// agreement is how two values compare, either of which may be missing.
type agreement int

const (
	unknown agreement = iota
	match
	differ
)

func agree(a, b string) agreement {
	switch {
	case a == "" || b == "":
		return unknown
	case a == b:
		return match
	}
	return differ
}

// minGTINDigits is the fewest that a real GTIN has after its leading zeros.
const minGTINDigits = 6

// plainGTIN makes a UPC equal to its EAN. It returns nothing for a placeholder.
func plainGTIN(gtin string) string {
	digits := strings.TrimLeft(keep(gtin, unicode.IsDigit), "0")
	if len(digits) < minGTINDigits || strings.Trim(digits, digits[:1]) == "" {
		return ""
	}
	return digits
}

// plainSKU ignores case, punctuation and leading zeros. It returns nothing for a placeholder.
func plainSKU(sku string) string {
	plain := strings.TrimLeft(strings.ToLower(keep(sku, isInWord)), "0")
	switch plain {
	case "na", "none", "null", "undefined", "default", "sku":
		return ""
	}
	return plain
}

func isInWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func keep(text string, wanted func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if wanted(r) {
			return r
		}
		return -1
	}, text)
}
