// Package amount reads prices as the world writes them.
//
// [Parse] finds a price in free text, such as a page or a feed. [ParseCell] reads a table cell that must hold one
// amount and nothing else, and leaves an ambiguous spelling for its caller to resolve.
package amount

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bojanz/currency"
)

const (
	// maxTextBytes is the most that Parse reads. Longer text is prose, not a price.
	maxTextBytes = 512
	// centDigits is the number of decimals in most prices.
	centDigits = 2
)

// Amount is a number found in text.
type Amount struct {
	// Decimal is plain, such as "1299.50". It may be zero.
	Decimal string
	// Symbol is the currency's symbol or code as written beside the number, if any.
	Symbol string
}

// Parse finds the first number that has a currency symbol or, failing that, the first number.
// It skips percentages and dates, and reads the word "free" alone as zero.
// The currency code, which may be empty, only decides whether "14.750" has three decimals.
func Parse(text, currencyCode string) (found Amount, ok bool) {
	if len(text) > maxTextBytes || HasGarbledNumber(text) {
		return Amount{}, false
	}
	text = strings.Join(strings.Fields(strings.Map(normalizeRune, text)), " ")
	if isFree(text) {
		return Amount{Decimal: "0"}, true
	}
	place := Place{Currency: currencyCode}
	for end := 0; ; {
		offset := strings.IndexFunc(text[end:], isDigit)
		if offset < 0 {
			return found, ok
		}
		start := startOfNumber(text, end+offset)
		end = endOfNumber(text, end+offset)
		before, number, after := text[:start], text[start:end], text[end:]
		if strings.HasPrefix(strings.TrimLeft(after, " "), "%") {
			continue
		}
		symbol := symbolBeside(before, after)
		threeDecimals := HasThreeDecimals(place.Resolve(symbol))
		decimal, valid := guessDecimal(number+centsAfterEuro(number, after), threeDecimals)
		switch {
		case valid && symbol != "":
			return Amount{Decimal: decimal, Symbol: symbol}, true
		case valid && !ok && !isYear(before, number):
			found, ok = Amount{Decimal: decimal}, true
		}
	}
}

// zeroDigits are the zeros of other scripts. Unicode puts the digits 1 to 9 right after each.
var zeroDigits = [...]rune{'٠', '۰', '०', '০', '੦', '૦', '௦', '౦', '೦', '൦', '๐', '໐', '၀', '០', '０'}

// normalizeRune maps other scripts' digits and separators to ASCII, and drops invisible characters.
func normalizeRune(r rune) rune {
	if r < utf8.RuneSelf {
		return r
	}
	for _, zero := range zeroDigits {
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

// startOfNumber returns where the number with this first digit starts.
// The point of "$.75" belongs to the number, and the point of "Rs.75" does not.
func startOfNumber(text string, firstDigit int) int {
	before, hasPoint := strings.CutSuffix(text[:firstDigit], ".")
	before = strings.TrimRight(before, ".") // Both halves of a split price may print the point.
	last, _ := utf8.DecodeLastRuneInString(before)
	if hasPoint && leadingDigits(text[firstDigit:]) == centDigits && (firstDigit == 1 || isCurrencySign(last)) {
		return firstDigit - 1
	}
	return firstDigit
}

// endOfNumber follows digits across separators. A space joins only what can be
// a group of thousands or split cents, so that "10 20" stays two numbers.
func endOfNumber(text string, firstDigit int) int {
	end := firstDigit + leadingDigits(text[firstDigit:])
	groupable := end-firstDigit <= groupDigits
	for {
		rest := strings.TrimLeft(text[end:], " '.,")
		gap := text[end : len(text)-len(rest)]
		trimmedGap := strings.TrimSpace(gap)
		digits := leadingDigits(rest)
		switch {
		case digits > 0 && (gap == "." || gap == ","):
			groupable = false
		case digits == groupDigits && groupable && (gap == " " || gap == "'"):
		case digits == centDigits && (trimmedGap == "." || trimmedGap == ","):
			return end + len(gap) + digits
		default:
			return end
		}
		end += len(gap) + digits
	}
}

// centsAfterEuro returns the ",99" of the French "12€99", and of "12€ 99" at the end of the text.
func centsAfterEuro(number, after string) string {
	cents, found := strings.CutPrefix(strings.TrimPrefix(after, " "), "€")
	if len(cents) == len(" 99") {
		cents = strings.TrimPrefix(cents, " ")
	}
	if !found || strings.Contains(number, ",") {
		return ""
	}
	if leadingDigits(cents) != centDigits || endOfNumber(cents, 0) != centDigits {
		return ""
	}
	return "," + cents[:centDigits]
}

// HasThreeDecimals reports whether a currency's prices are normally written like "14.750".
func HasThreeDecimals(currencyCode string) bool {
	decimals, _ := currency.GetDigits(currencyCode)
	return decimals == 3
}
