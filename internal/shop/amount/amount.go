// Package amount reads prices as the world writes them.
package amount

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bojanz/currency"
)

// maxText is the most bytes that Parse reads. Longer text is prose, not a price.
const maxText = 512

// Amount is a number found in text.
type Amount struct {
	// Decimal is plain, such as "1299.50". It may be zero.
	Decimal string
	// Mark is the currency's symbol or code as written beside the number, if any.
	Mark string
}

// Parse finds the first number that has a currency mark or, failing that, the first number.
// Percentages and dates are passed over, and the word "free" alone is zero.
// The currency code, which may be empty, only decides
// whether "14.750" has three decimals.
func Parse(text, currencyCode string) (found Amount, ok bool) {
	if len(text) > maxText {
		return Amount{}, false
	}
	text = strings.Join(strings.Fields(strings.Map(westernise, text)), " ")
	if isFree(text) {
		return Amount{Decimal: "0"}, true
	}
	for end := 0; ; {
		offset := strings.IndexAny(text[end:], digits)
		if offset < 0 {
			return found, ok
		}
		start := withLeadingPoint(text, end+offset)
		end = endOfNumber(text, end+offset)
		before, number, after := text[:start], text[start:end], text[end:]
		if strings.HasPrefix(strings.TrimLeft(after, " "), "%") {
			continue
		}
		mark := markBeside(before, after)
		decimal, valid := plainDecimal(number+centsAfterEuro(number, after), hasThreeDecimals(Place{Currency: currencyCode}.Resolve(mark)))
		switch {
		case valid && mark != "":
			return Amount{Decimal: decimal, Mark: mark}, true
		case valid && !ok && !isYear(before, number):
			found, ok = Amount{Decimal: decimal}, true
		}
	}
}

const digits = "0123456789"

// westernise maps other scripts' digits and separators to ASCII, and drops invisible characters.
func westernise(r rune) rune {
	if r < utf8.RuneSelf {
		return r
	}
	for _, zero := range [...]rune{'٠', '۰', '०', '০', '੦', '૦', '௦', '౦', '೦', '൦', '๐', '໐', '၀', '០', '０'} {
		if zero <= r && r <= zero+9 {
			return '0' + r - zero
		}
	}
	switch {
	case r == '’', r == 'ʼ', r == '٬':
		return '\''
	case r == '٫', r == '．':
		return '.'
	case r == '，':
		return ','
	case unicode.Is(unicode.Cf, r):
		return -1
	}
	return r
}

// withLeadingPoint takes in the point of "$.75", but not that of "Rs.75".
func withLeadingPoint(text string, start int) int {
	before, pointed := strings.CutSuffix(text[:start], ".")
	before = strings.TrimRight(before, ".") // A point may be printed by both halves of a split price.
	last, _ := utf8.DecodeLastRuneInString(before)
	if pointed && leadingDigits(text[start:]) == 2 && (start == 1 || isSymbol(last)) {
		return start - 1
	}
	return start
}

// endOfNumber follows digits across separators. Blanks join only what can be
// a group of thousands or split cents, so that "10 20" stays two numbers.
func endOfNumber(text string, start int) int {
	end := start + leadingDigits(text[start:])
	groupable := end-start <= 3
	for {
		rest := strings.TrimLeft(text[end:], " '.,")
		gap, run := text[end:len(text)-len(rest)], leadingDigits(rest)
		switch core := strings.TrimSpace(gap); {
		case run > 0 && (gap == "." || gap == ","):
			groupable = false
		case run == 3 && groupable && (gap == " " || gap == "'"):
		case run == 2 && (core == "." || core == ","):
			return end + len(gap) + run
		default:
			return end
		}
		end += len(gap) + run
	}
}

// centsAfterEuro reads the French "12€99", and "12€ 99" at the end of the text.
func centsAfterEuro(number, after string) string {
	cents, found := strings.CutPrefix(strings.TrimPrefix(after, " "), "€")
	if len(cents) == len(" 99") {
		cents = strings.TrimPrefix(cents, " ")
	}
	if found && leadingDigits(cents) == 2 && !strings.Contains(number, ",") && endOfNumber(cents, 0) == 2 {
		return "," + cents[:2]
	}
	return ""
}

var dropBlanks = strings.NewReplacer(" ", "", "'", "")

// plainDecimal decides which separator, if any, is the decimal point.
func plainDecimal(number string, threeDecimals bool) (string, bool) {
	number = dropBlanks.Replace(number)
	last := strings.LastIndexAny(number, ".,")
	if last < 0 {
		return number, true
	}
	whole, separator, fraction := number[:last], number[last:last+1], number[last+1:]
	if strings.Contains(whole, separator) || !threeDecimals && MayBeGrouped(number) {
		return ungroup(number)
	}
	whole, valid := ungroup(whole)
	return whole + "." + fraction, valid
}

// ungroup joins thousands and lakhs, and refuses other patterns such as dates.
func ungroup(number string) (string, bool) {
	groups := strings.Split(strings.ReplaceAll(number, ",", "."), ".")
	for i, group := range groups[1:] {
		if isLast := i == len(groups)-2; len(group) != 3 && (isLast || len(group) != 2) {
			return "", false
		}
	}
	if number == "" {
		return "0", true
	}
	return strings.Join(groups, ""), true
}

// MayBeGrouped reports whether the one separator of a number, as in "1.299", could mark thousands.
func MayBeGrouped(number string) bool {
	whole := leadingDigits(number)
	return 1 <= whole && whole <= 3 && number[0] != '0' && len(number) == whole+4 && leadingDigits(number[whole+1:]) == 3
}

// IsPlain reports whether text is a decimal as machines write it: digits and at most one point.
func IsPlain(text string) bool {
	whole, fraction, _ := strings.Cut(text, ".")
	return whole != "" && leadingDigits(whole) == len(whole) && leadingDigits(fraction) == len(fraction)
}

func leadingDigits(text string) int {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return i
		}
	}
	return len(text)
}

func hasThreeDecimals(code string) bool {
	decimals, _ := currency.GetDigits(code)
	return decimals == 3
}
