package extract

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/pricetide/pricetide/internal/shop/amount"
)

// This file finds where numbers and currency marks are in running text. Package amount reads their values.

const (
	centsDigits = 2
	groupDigits = 3 // In a group of thousands.
)

// cutNumber splits a text around its first number. Blanks join only what can be a group of thousands or split cents,
// so that "10 20" stays two numbers.
func cutNumber(text string) (before, number, after string) {
	start := strings.IndexFunc(text, unicode.IsDigit)
	if start < 0 {
		return text, "", ""
	}
	rest := strings.TrimLeftFunc(text[start:], unicode.IsDigit)
	groupable := leadingDigits(text[start:]) <= groupDigits
	for {
		next := strings.TrimLeftFunc(rest, isNumberSeparator)
		gap := rest[:len(rest)-len(next)]
		separator := strings.TrimSpace(gap)
		switch digits := leadingDigits(next); {
		case digits > 0 && separator == gap && utf8.RuneCountInString(gap) == 1:
			groupable = false
		case digits == groupDigits && groupable && separator == "":
		case digits == centsDigits && isPoint(separator):
		default:
			return text[:start], text[start : len(text)-len(rest)], rest
		}
		rest = strings.TrimLeftFunc(next, unicode.IsDigit)
	}
}

func isNumberSeparator(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune(".,'’٫٬，．", r)
}

func isPoint(text string) bool { return text == "." || text == "," }

// hasCents reports whether a number ends in a separator and at most two digits.
func hasCents(number string) bool {
	point := strings.LastIndexAny(number, ".,")
	return point >= 0 && len(number[point+1:]) <= centsDigits
}

// isMark reports whether a text is a currency mark and little else.
func isMark(text string) bool {
	text = strings.TrimSpace(text)
	if text == "" || len(text) > maxSuffixBytes || strings.ContainsFunc(text, unicode.IsDigit) {
		return false
	}
	mark := cmp.Or(markIn("1 "+text), markIn(text+" 1"))
	return mark != "" && len(text)-len(mark) <= maxPaddingBytes
}

// endsWithMark reports whether a text without digits ends in a currency mark.
func endsWithMark(text string) bool {
	if text == "" || strings.ContainsFunc(text, unicode.IsDigit) {
		return false
	}
	return markIn(lastBytes(text, markWindowBytes)+" 1") != ""
}

// markIn returns the currency mark of the amount in a text, if it has one.
func markIn(text string) string {
	found, _ := amount.Parse(text, "")
	return found.Symbol
}

// leadingDigits counts the digits, of any script, that a text starts with.
func leadingDigits(text string) int {
	return utf8.RuneCountInString(text[:len(text)-len(strings.TrimLeftFunc(text, unicode.IsDigit))])
}

// centsPoint returns a decimal separator that differs from the one that groups a whole number.
func centsPoint(whole string) string {
	if strings.Contains(whole, ".") {
		return ","
	}
	return "."
}

var raisedCents = regexp.MustCompile(`(\d[\d.,]*\d|\d)[.,]?([⁰¹²³⁴-⁹]{2})`)

func isRaised(r rune) bool { return r >= '²' && unicode.Is(unicode.No, r) }

// withLoweredCents writes "24⁹⁹" as "24.99".
func withLoweredCents(text string) string {
	return raisedCents.ReplaceAllStringFunc(text, func(number string) string {
		parts := raisedCents.FindStringSubmatch(number)
		return parts[1] + centsPoint(parts[1]) + norm.NFKC.String(parts[2])
	})
}
