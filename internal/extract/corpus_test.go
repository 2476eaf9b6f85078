package extract

import (
	"bytes"
	"slices"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/pricetide/pricetide/internal/corpus/pages"
	"github.com/pricetide/pricetide/schemas"
)

func decimalOf(result Result) string {
	if result.Offer == nil {
		return ""
	}
	return result.Offer.GetPrice().Decimal()
}

func TestRealPages(t *testing.T) {
	const extructF1 = 0.640
	var score pages.Score
	for _, page := range pages.Load(t) {
		got := Read(Page{URL: page.URL, ContentType: pages.ContentType, Body: page.HTML})
		if !score.Add(page, decimalOf(got)) {
			t.Logf("%.60s: got %q, want %v. %s", page.URL, decimalOf(got), page.Prices, got.Cause)
		}
	}
	if t.Log(score); score.F1() <= extructF1 {
		t.Errorf("want an F1 above %.3f, which extruct gets from the same markup", extructF1)
	}
}

func TestMisreadPages(t *testing.T) {
	type misread struct {
		Name, URL, HTML, Charset string
		Want                     struct {
			Price, Currency string
			InStock         *bool `json:"in_stock"`
		}
	}
	// Only the visible text or RDFa has the answer on these pages. Their price may be missed, but never be wrong.
	beyondMarkup := []string{
		"jsonld-misses-the-sale", "jsonld-says-in-stock-page-says-not", "rdfa-offer", "whole-and-fraction-spans",
		"lakh-grouping-with-mrp", "swiss-apostrophe-and-dash", "shift-jis-yen", "dinar-three-decimals", "per-kg-price-first",
		"coupon-amount-beside-price", "real-sign-is-not-dollar", "euro-in-english-format-no-stock-given",
		"unavailable-with-priced-alternatives",
	}
	for _, page := range pages.Lines[misread](t, "testdata/misread-pages.jsonl") {
		t.Run(page.Name, func(t *testing.T) {
			got := Read(Page{URL: page.URL, Body: encode(t, page.HTML, page.Charset)})
			lenient := slices.Contains(beyondMarkup, page.Name)
			right := decimalOf(got) == page.Want.Price && got.Offer.GetPrice().GetCurrency() == page.Want.Currency
			if !right && (!lenient || got.Offer != nil) {
				t.Errorf("got %+v, want %+v", got, page.Want)
			}
			want := schemas.Stock_STOCK_UNSPECIFIED
			if page.Want.InStock != nil {
				want = map[bool]schemas.Stock{true: schemas.Stock_STOCK_IN, false: schemas.Stock_STOCK_OUT}[*page.Want.InStock]
			}
			if got.Stock != want && !lenient {
				t.Errorf("got %v, want %v", got.Stock, want)
			}
		})
	}
}

func encode(t *testing.T, text, label string) []byte {
	t.Helper()
	encoding, _ := charset.Lookup(label)
	encoded, err := encoding.NewEncoder().Bytes([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func BenchmarkRealPages(b *testing.B) {
	all := pages.Load(b)
	b.Run("parse", func(b *testing.B) {
		for b.Loop() {
			for _, page := range all {
				_, _ = html.Parse(bytes.NewReader(page.HTML))
			}
		}
	})
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			for _, page := range all {
				Read(Page{URL: page.URL, ContentType: pages.ContentType, Body: page.HTML})
			}
		}
	})
}
