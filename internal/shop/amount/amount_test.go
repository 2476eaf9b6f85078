package amount

import (
	"fmt"
	"math/big"
	"path/filepath"
	"testing"

	"github.com/bojanz/currency"
	"pgregory.net/rapid"

	"github.com/pricetide/pricetide/internal/test/corpus"
	"github.com/pricetide/pricetide/internal/test/corpus/pages"
	"github.com/pricetide/pricetide/internal/test/proptest"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Amount{
		"R$4.159,90":        {"4159.90", "R$"},
		"₹1,27,490.00":      {"127490.00", "₹"},
		"CHF 2’349.–":       {"2349", "CHF"},
		"1\u202f299,- Kč":   {"1299", "Kč"},
		"KWD 14.750":        {"14.750", "KWD"},
		"14.750 €":          {"14750", "€"},
		"0.750 €":           {"0.750", "€"},
		"12€99":             {"12.99", "€"},
		"12€ 99":            {"12.99", "€"},
		"50 - $2.00":        {"2.00", "$"},
		"38 , 49 €":         {"38.49", "€"},
		"$.75":              {"0.75", "$"},
		"Rs.75":             {"75", "Rs"},
		"١٢٣٫٥٠ ر.س":        {"123.50", "ر.س"},
		"１２，８００円（税込）":       {"12800", "円"},
		"20% off 2 for £30": {"30", "£"},
		"10 20":             {"10", ""},
		"5 red":             {"5", ""},
		"15.08.2017":        {},
		"$..75":             {"0.75", "$"},
		"more...75":         {"75", ""},
		"Gratis!":           {"0", ""},
		"Free shipping":     {},
		"March 2019":        {},
		"March $2019":       {"2019", "$"},
		"၁၂,၅၀၀ MMK":        {"12500", "MMK"},
		"199 Kn":            {"199", "Kn"},
		"$5 CAD":            {"5", "CAD"},
		"$5 EUR":            {"5", "$"},
		"size R 24 €":       {"24", "€"},
		"R 24 $1.50":        {"24", "R"},
		"call us":           {},
	} {
		if got, ok := Parse(text, ""); got != want || ok != (want != Amount{}) {
			t.Errorf("Parse(%q) = %v, %t; want %v", text, got, ok, want)
		}
	}
}

func TestResolve(t *testing.T) {
	for _, test := range []struct {
		place      Place
		mark, want string
	}{
		{Place{}, "$", "USD"},
		{Place{Host: "shop.example.ca", Language: "en-US"}, "$", "CAD"},
		{Place{Host: "example.ca"}, "US$", "USD"},
		{Place{Host: "example.co", Language: "en-AU"}, "$", "AUD"},
		{Place{Currency: "NZD", Host: "example.com.au"}, "$", "NZD"},
		{Place{Language: "sv"}, "kr", "SEK"},
		{Place{Language: "en"}, "kr", ""},
		{Place{Host: "example.co.uk"}, "", "GBP"},
		{Place{Host: "example.com", Language: "en-US"}, "", ""},
		{Place{Host: "example.hr"}, "Kn", "HRK"},
		{Place{Host: "example.ba"}, "KM", "BAM"},
		{Place{Host: "example.de"}, "KM", ""},
		{Place{}, "pln", "PLN"},
		{Place{Currency: "EUR"}, "points", ""},
	} {
		if got := test.place.Resolve(test.mark); got != test.want {
			t.Errorf("%q in %+v: got %q, want %q", test.mark, test.place, got, test.want)
		}
	}
}

func sameValue(a, b string) bool {
	x, okX := new(big.Rat).SetString(a)
	y, okY := new(big.Rat).SetString(b)
	return okX && okY && x.Cmp(y) == 0
}

func TestParseReadsWhatLocalesWrite(t *testing.T) {
	locales := []string{"en", "en-IN", "de", "de-CH", "de-AT", "fr", "es", "pt-BR", "ru", "sv", "ja", "ar-EG", "fa", "bn"}
	proptest.Check(t, func(t *rapid.T) {
		code := rapid.SampledFrom([]string{"EUR", "USD", "JPY", "KWD", "INR"}).Draw(t, "currency")
		locale := rapid.SampledFrom(locales).Draw(t, "locale")
		want, err := currency.NewAmountFromInt64(rapid.Int64Range(1, 1e11).Draw(t, "minor"), code)
		if err != nil {
			t.Fatal(err)
		}
		text := currency.NewFormatter(currency.NewLocale(locale)).Format(want)
		if got, _ := Parse(text, code); !sameValue(got.Decimal, want.Number()) {
			t.Fatalf("Parse(%q) = %v, want %s", text, got, want)
		}
	})
}

func TestRealPriceStrings(t *testing.T) {
	type row struct {
		Text, Amount string
		Hint         string `json:"currency_hint"`
		BadLabel     bool   `json:"bad_label"`
	}
	var right, total float64
	for _, row := range pages.Lines[row](t, filepath.Join(corpus.Dir(t), "price-strings.jsonl")) {
		if row.BadLabel {
			continue
		}
		total++
		if got, _ := Parse(row.Text, Place{}.Resolve(row.Hint)); got.Decimal == row.Amount || sameValue(got.Decimal, row.Amount) {
			right++
		} else {
			t.Logf("%q: got %q, want %q", row.Text, got.Decimal, row.Amount)
		}
	}
	report := fmt.Sprintf("%.0f of %.0f amounts are right (%.1f%%)", right, total, 100*right/total)
	if t.Log(report); right/total < 0.99 {
		t.Error("want at least 99%")
	}
}

func FuzzParse(f *testing.F) {
	f.Add("ab 1.234,50 € statt $.75")
	f.Fuzz(func(t *testing.T, text string) {
		if got, ok := Parse(text, ""); ok && !IsPlain(got.Decimal) {
			t.Errorf("Parse(%q) = %v", text, got)
		}
	})
}
