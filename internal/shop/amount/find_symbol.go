package amount

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bojanz/currency"
)

// maxSymbolBytes is the length of the longest symbol.
const maxSymbolBytes = len("рублей")

// symbolBeside finds the symbol that ends before a number or, failing that, starts after it.
func symbolBeside(before, after string) string {
	before = strings.TrimRight(before, " :.")
	after = strings.TrimLeft(strings.TrimLeft(after, ".,-–—"), " ") // As in "50,- Kč".
	leading, trailing := symbolAtEnd(before), symbolAtStart(after)
	before, after = strings.TrimSuffix(before, leading), strings.TrimPrefix(after, trailing)
	symbol := cmp.Or(leading, trailing)

	// In "size R 24 €" the letter is not the symbol. In "R 24 $1.50" it is, since the sign starts another price.
	startsNextPrice := leadingDigits(strings.TrimSpace(after)) > 0
	if isLetters(leading) && strings.ContainsFunc(trailing, isCurrencySign) && !startsNextPrice {
		symbol = trailing
	}
	if codes := currenciesBySymbol[symbol]; len(codes) > 1 {
		return cmp.Or(codeBeside(codes, before, trailing, after), symbol)
	}
	return symbol
}

// codeBeside finds which of a shared symbol's codes is written next to it, as in "NZD $5", "$5 CAD" and "5 $ CA".
func codeBeside(codes []string, before, trailing, after string) string {
	previous := symbolAtEnd(strings.TrimRight(before, " "))
	next, _, _ := strings.Cut(strings.TrimLeft(after, " "), " ")
	at := slices.IndexFunc(codes, func(code string) bool {
		return code == previous || code == trailing || trailing != "" && (code == next || countryOf(code) == next)
	})
	if at < 0 {
		return ""
	}
	return codes[at]
}

// symbolAtEnd returns the longest symbol that ends text and is not part of a longer word.
func symbolAtEnd(text string) string {
	for size := min(len(text), maxSymbolBytes); size > 0; size-- {
		rest, symbol := text[:len(text)-size], text[len(text)-size:]
		outer, _ := utf8.DecodeLastRuneInString(rest)
		edge, _ := utf8.DecodeRuneInString(symbol)
		if !sameWord(outer, edge) && isSymbol(symbol) {
			return symbol
		}
	}
	return ""
}

// symbolAtStart returns the longest symbol that starts text and is not part of a longer word.
func symbolAtStart(text string) string {
	for size := min(len(text), maxSymbolBytes); size > 0; size-- {
		symbol, rest := text[:size], text[size:]
		outer, _ := utf8.DecodeRuneInString(rest)
		edge, _ := utf8.DecodeLastRuneInString(symbol)
		if !sameWord(outer, edge) && isSymbol(symbol) {
			return symbol
		}
	}
	return ""
}

func isCurrencySign(r rune) bool { return unicode.Is(unicode.Sc, r) }

func isLetters(text string) bool { return strings.TrimFunc(text, unicode.IsLetter) == "" }

// isSymbol accepts ISO codes in capitals only, since "all", "top" and "try" are also words.
func isSymbol(text string) bool {
	_, known := currenciesBySymbol[strings.ToLower(text)]
	return known || len(text) == len("USD") && currency.IsValid(text)
}

// sameWord reports whether two adjacent characters are letters of scripts that put spaces between words.
func sameWord(a, b rune) bool {
	spaced := []*unicode.RangeTable{unicode.Latin, unicode.Cyrillic, unicode.Arabic}
	return unicode.In(a, spaced...) && unicode.In(b, spaced...)
}
