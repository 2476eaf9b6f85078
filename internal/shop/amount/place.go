package amount

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bojanz/currency"
	"golang.org/x/text/language"

	_ "github.com/pricetide/pricetide/schemas" // Registers the currencies that the euro has replaced.
)

// Place is what a page reveals about its money. Any field may be empty.
type Place struct {
	// Currency is a code that the page declares.
	Currency string
	Host     string
	// Language is a tag such as "en-CA" or "sv".
	Language string
	// Mentioned is a code from the page's scripts. Analytics may use another currency, so it is only a tie-breaker.
	Mentioned string
}

// Resolve returns the currency that a symbol means on this page, or "" if that is unclear.
// An empty symbol means the declared currency, or else the currency of the host's country.
func (p Place) Resolve(symbol string) string {
	if symbol == "" {
		return cmp.Or(p.Currency, p.hostCurrency())
	}
	codes, known := currenciesBySymbol[strings.ToLower(symbol)]
	switch {
	case !known && currency.IsValid(strings.ToUpper(symbol)):
		return strings.ToUpper(symbol)
	case len(codes) == 1 && !localOnlySymbols[strings.ToLower(symbol)]:
		return codes[0]
	}
	for _, clue := range p.currencyClues() {
		if slices.Contains(codes, clue) {
			return clue
		}
	}
	return defaultCurrencies[symbol]
}

// currencyClues returns the currencies that the page hints at, strongest first.
func (p Place) currencyClues() [4]string {
	ofLanguage, hasRegion := p.languageCurrency()
	if hasRegion && ofLanguage != "USD" { // Themes say en-US wherever they are used.
		return [...]string{p.Currency, p.hostCurrency(), ofLanguage, p.Mentioned}
	}
	return [...]string{p.Currency, p.hostCurrency(), p.Mentioned, ofLanguage}
}

func (p Place) hostCurrency() string {
	country := strings.ToUpper(p.Host[strings.LastIndexByte(p.Host, '.')+1:])
	switch country {
	case "UK":
		country = "GB"
	case "EU":
		return "EUR"
	case "AI", "CC", "FM", "GG", "IO", "LY", "ME", "TO", "TV", "WS":
		return "" // These domains are sold worldwide, so they do not imply a country.
	case "CO":
		if !strings.HasSuffix(p.Host, ".com.co") {
			return ""
		}
	}
	code, _ := currency.ForCountryCode(country)
	return code
}

func (p Place) languageCurrency() (code string, hasRegion bool) {
	tag, err := language.Parse(p.Language)
	if err != nil {
		return "", false
	}
	region, confidence := tag.Region()
	code, _ = currency.ForCountryCode(region.String())
	return code, confidence == language.Exact
}

// WithLanguageCurrency returns the place with its language's currency as the declared one,
// unless it declares a currency already.
func (p Place) WithLanguageCurrency() Place {
	ofLanguage, _ := p.languageCurrency()
	p.Currency = cmp.Or(p.Currency, ofLanguage)
	return p
}

// LikelyCurrency returns the currency of a page that shows no symbol at all, or "".
// English alone does not imply US dollars.
func (p Place) LikelyCurrency() string {
	ofLanguage, _ := p.languageCurrency()
	if ofLanguage == "USD" {
		ofLanguage = ""
	}
	return cmp.Or(p.Resolve(""), p.Mentioned, ofLanguage)
}

// IsNotMoney reports whether a symbol means something other than money on this page, as "km" does outside Bosnia.
func (p Place) IsNotMoney(symbol string) bool {
	return localOnlySymbols[strings.ToLower(symbol)] && p.Resolve(symbol) == ""
}
