package amount

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bojanz/currency"
	"golang.org/x/text/language"
)

// maxMarkBytes is the length of the longest mark.
const maxMarkBytes = len("рублей")

// Place is what a page reveals about its money. Any field may be empty.
type Place struct {
	// Currency is a code that the page declares.
	Currency string
	Host     string
	// Language is a tag such as "en-CA" or "sv".
	Language string
}

// Resolve names the currency that a mark stands for here, or gives "" if that is unclear.
// No mark at all stands for the declared currency, or else that of the host's country.
func (p Place) Resolve(mark string) string {
	if mark == "" {
		return cmp.Or(p.Currency, p.hostCurrency())
	}
	meanings, known := marks[strings.ToLower(mark)]
	switch {
	case !known && currency.IsValid(strings.ToUpper(mark)):
		return strings.ToUpper(mark)
	case len(meanings) == 1:
		return meanings[0]
	}
	for _, local := range [...]string{p.Currency, p.hostCurrency(), p.languageCurrency()} {
		if slices.Contains(meanings, local) {
			return local
		}
	}
	return usualMeaning[mark]
}

func (p Place) hostCurrency() string {
	country := strings.ToUpper(p.Host[strings.LastIndexByte(p.Host, '.')+1:])
	switch country {
	case "UK":
		country = "GB"
	case "EU":
		return "EUR"
	case "AI", "CC", "FM", "GG", "IO", "LY", "ME", "TO", "TV", "WS":
		return "" // Sold worldwide, so they say nothing of a country.
	case "CO":
		if !strings.HasSuffix(p.Host, ".com.co") {
			return ""
		}
	}
	code, _ := currency.ForCountryCode(country)
	return code
}

func (p Place) languageCurrency() string {
	tag, err := language.Parse(p.Language)
	if err != nil {
		return ""
	}
	region, _ := tag.Region()
	code, _ := currency.ForCountryCode(region.String())
	return code
}

// markBeside finds the longest mark that ends before a number or, failing that, starts after it.
func markBeside(before, after string) string {
	before = strings.TrimRight(before, " :.")
	for size := min(len(before), maxMarkBytes); size > 0; size-- {
		rest, mark := before[:len(before)-size], before[len(before)-size:]
		outer, _ := utf8.DecodeLastRuneInString(rest)
		edge, _ := utf8.DecodeRuneInString(mark)
		if !sameWord(outer, edge) && isMark(mark) {
			return mark
		}
	}
	after = strings.TrimLeft(strings.TrimLeft(after, ".,-–—"), " ") // As in "50,- Kč".
	for size := min(len(after), maxMarkBytes); size > 0; size-- {
		mark, rest := after[:size], after[size:]
		outer, _ := utf8.DecodeRuneInString(rest)
		edge, _ := utf8.DecodeLastRuneInString(mark)
		if !sameWord(outer, edge) && isMark(mark) {
			return mark
		}
	}
	return ""
}

// isMark takes codes in capitals only, since "all", "top" and "try" are also words.
func isMark(text string) bool {
	_, known := marks[strings.ToLower(text)]
	return known || len(text) == 3 && currency.IsValid(text)
}

func sameWord(a, b rune) bool {
	spaced := []*unicode.RangeTable{unicode.Latin, unicode.Cyrillic, unicode.Arabic}
	return unicode.In(a, spaced...) && unicode.In(b, spaced...)
}

// Assumed gives the place with its language's currency as the declared one, unless it has one.
func (p Place) Assumed() Place {
	p.Currency = cmp.Or(p.Currency, p.languageCurrency())
	return p
}
