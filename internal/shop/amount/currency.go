package amount

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bojanz/currency"
	"golang.org/x/text/language"

	_ "github.com/pricetide/pricetide/schemas" // It adds the currencies that the euro has replaced.
)

// Place is what a page reveals about its money. Any field may be empty.
type Place struct {
	// Currency is a code that the page declares.
	Currency string
	Host     string
	// Language is a tag such as "en-CA" or "sv".
	Language string
	// Mentioned is a code from the page's scripts. Trackers may count in another currency, so it only settles a doubt.
	Mentioned string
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
	case len(meanings) == 1 && !homeOnly[strings.ToLower(mark)]:
		return meanings[0]
	}
	spoken, hasRegion := p.languageCurrency()
	clues := [...]string{p.Currency, p.hostCurrency(), p.Mentioned, spoken}
	if hasRegion && spoken != "USD" { // Themes say en-US wherever they are used.
		clues[2], clues[3] = spoken, p.Mentioned
	}
	for _, local := range clues {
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

func (p Place) languageCurrency() (code string, hasRegion bool) {
	tag, err := language.Parse(p.Language)
	if err != nil {
		return "", false
	}
	region, confidence := tag.Region()
	code, _ = currency.ForCountryCode(region.String())
	return code, confidence == language.Exact
}

// Assumed gives the place with its language's currency as the declared one, unless it has one.
func (p Place) Assumed() Place {
	spoken, _ := p.languageCurrency()
	p.Currency = cmp.Or(p.Currency, spoken)
	return p
}

// Likely names the currency of a page that shows no mark at all, or gives "". English says nothing of it.
func (p Place) Likely() string {
	spoken, _ := p.languageCurrency()
	if spoken == "USD" {
		spoken = ""
	}
	return cmp.Or(p.Resolve(""), p.Mentioned, spoken)
}

// IsStranger reports whether a mark is no money here, as "km" is outside Bosnia.
func (p Place) IsStranger(mark string) bool {
	return homeOnly[strings.ToLower(mark)] && p.Resolve(mark) == ""
}
