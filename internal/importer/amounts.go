package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bojanz/currency"
	textcurrency "golang.org/x/text/currency"
)

type decimalMark string

const (
	point decimalMark = "."
	comma decimalMark = ","
)

func (m decimalMark) other() decimalMark {
	if m == point {
		return comma
	}
	return point
}

// amount is a cell that holds one number, and perhaps a currency symbol.
type amount struct {
	// digits has only digits, points and commas.
	digits string
	symbol string
	// mark is the decimal mark that the spelling proves, if any.
	mark decimalMark
	// ambiguous is set for 1.234 and 1,234.
	ambiguous bool
}

var scientific = regexp.MustCompile(`^\d([.,]\d+)?[eE][+-]\d\d?$`)

// groupSpacers unifies the ways to group digits that cannot be taken for a decimal mark.
var groupSpacers = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ")

// parseAmount is strict where a page's reader must be lenient: a cell that
// holds anything but one well-formed number is refused.
func parseAmount(text string) (amount, bool) {
	first, last := strings.IndexFunc(text, isDigit), strings.LastIndexFunc(text, isDigit)
	if first < 0 {
		return amount{}, false
	}
	before, number, after := text[:first], text[first:last+1], text[last+1:]
	// The point of ".99" is a decimal point, and that of "Rs.99" is not.
	if bare := strings.TrimRight(before, ".,"); len(bare) == len(before)-1 && strings.TrimRightFunc(bare, unicode.IsLetter) == bare {
		before, number = bare, "0"+before[len(bare):]+number
	}
	for _, noCents := range [...]string{",-", ".-", ",–", ".–"} {
		after = strings.TrimPrefix(after, noCents)
	}
	symbol := strings.TrimFunc(before+" "+after, isPadding)
	if strings.ContainsAny(symbol, "-−–()") {
		return amount{}, false
	}

	number = groupSpacers.Replace(number)
	a := amount{digits: strings.ReplaceAll(number, " ", ""), symbol: symbol}
	withPoint, withComma := wellFormed(number, point), wellFormed(number, comma)
	switch {
	case withPoint && withComma:
		a.ambiguous = strings.ContainsAny(number, ".,")
	case withPoint:
		a.mark = point
	case withComma:
		a.mark = comma
	}
	return a, withPoint || withComma
}

// wellFormed reports whether a number can be read with this decimal mark.
func wellFormed(number string, mark decimalMark) bool {
	whole, fraction, _ := strings.Cut(number, string(mark))
	if !allDigits(fraction) {
		return false
	}
	if allDigits(whole) {
		return true
	}
	spacer := string(mark.other())
	if !strings.Contains(whole, spacer) {
		spacer = " "
	}
	groups := strings.Split(whole, spacer)
	for i, group := range groups {
		shortest := 2 // As in India's 1,23,456.
		switch i {
		case 0:
			shortest = 1
		case len(groups) - 1:
			shortest = 3
		}
		if len(group) < shortest || len(group) > 3 || !allDigits(group) {
			return false
		}
	}
	return whole[0] != '0'
}

// decimal gives the amount as a plain decimal.
func (a amount) decimal(mark decimalMark) string {
	return strings.Replace(strings.ReplaceAll(a.digits, string(mark.other()), ""), ",", ".", 1)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func allDigits(text string) bool { return strings.TrimLeftFunc(text, isDigit) == "" }

func isPadding(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Bidi_Control, r) }

// currencyOfSymbol has the symbols that may stand in the currency column, because they name one currency.
var currencyOfSymbol = map[string]string{"€": "EUR", "£": "GBP", "₪": "ILS", "₹": "INR", "US$": "USD", "zł": "PLN", "Kč": "CZK"}

// localSymbols are common ones that CLDR's root locale lacks.
var localSymbols = map[string][]string{
	"BGN": {"лв"}, "CHF": {"Fr", "SFr"}, "CNY": {"元", "￥"}, "EUR": {"Euro"}, "HRK": {"kn"}, "ILS": {"NIS", `ש"ח`, "ש״ח"},
	"INR": {"Rs"}, "JPY": {"円", "￥"}, "KRW": {"원"}, "RUB": {"руб"}, "TRY": {"TL"}, "UAH": {"грн"},
}

// symbolFits keeps "$5" from being read as euros, and "5k" or "5%" from being read at all.
func symbolFits(symbol, currencyCode string) bool {
	if symbol == "" || strings.EqualFold(symbol, currencyCode) {
		return true
	}
	unit, err := textcurrency.ParseISO(currencyCode)
	if err != nil {
		return currencyCode == "" || !currency.IsValid(currencyCode) // Then the currency is the fault to report.
	}
	narrow := fmt.Sprint(textcurrency.NarrowSymbol(unit))
	known := append([]string{narrow, currencyCode[:1] + narrow, currencyCode[:2] + narrow, narrow + " " + currencyCode}, localSymbols[currencyCode]...)
	symbol = strings.Join(strings.Fields(strings.TrimSuffix(symbol, ".")), " ")
	return slices.ContainsFunc(known, func(candidate string) bool { return strings.EqualFold(candidate, symbol) })
}

func minorDigits(currencyCode string) int {
	digits, _ := currency.GetDigits(currencyCode)
	return int(digits)
}
