package extract

import (
	"bytes"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/pricetide/pricetide/internal/test/corpus/pages"
)

func decimalOf(result Result) string {
	if result.Offer == nil {
		return ""
	}
	return result.Offer.GetPrice().Decimal()
}

func TestRealPages(t *testing.T) {
	scoreRealPages(t, pages.Older, 0.92)
	scoreRealPages(t, pages.Recent, 0.96)
}

// The text alone is all there is on pages without markup.
func TestRealPagesByTextAlone(t *testing.T) {
	all := sources
	sources = nil
	t.Cleanup(func() { sources = all })
	scoreRealPages(t, pages.Older, 0.90)
	scoreRealPages(t, pages.Recent, 0.92)
}

func scoreRealPages(t *testing.T, set pages.Set, leastF1 float64) {
	t.Helper()
	var score pages.Score
	for _, page := range set.Load(t) {
		got := Read(Page{URL: page.URL, ContentType: pages.ContentType, Body: page.HTML})
		if !score.Add(page, decimalOf(got)) {
			t.Logf("%.60s: got %q, want %v. %s", page.URL, decimalOf(got), page.Prices, got.Cause)
		}
	}
	if t.Log(set, score); score.F1() < leastF1 {
		t.Errorf("want an F1 of at least %.2f", leastF1)
	}
}

func TestMisreadPages(t *testing.T) {
	all, err := pages.ReadMisread("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range all {
		t.Run(page.Name, func(t *testing.T) {
			got := Read(Page{URL: page.URL, ContentType: page.ContentType, Body: page.Body})
			right := decimalOf(got) == page.Want.Price && got.Offer.GetPrice().GetCurrency() == page.Want.Currency
			if !right {
				t.Errorf("got %+v, want %+v", got, page.Want)
			}
			if want := page.WantStock(); got.Stock != want {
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
	for _, set := range []pages.Set{pages.Older, pages.Recent} {
		b.Run(string(set), func(b *testing.B) { benchmarkPages(b, set.Load(b)) })
	}
}

func benchmarkPages(b *testing.B, all []pages.Page) {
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

// BenchmarkPageSize reads a page of many products, and one with ten times as many. The rate should hold.
func BenchmarkPageSize(b *testing.B) {
	for _, cards := range []int{200, 2000} {
		page := shopPage(`<p class="price">€24</p>` + strings.Repeat(card("plug", "<s>€7</s> €5<sup>99</sup>")+"<h3>Plug</h3><p>Fits 2 sockets.</p>", cards))
		b.Run(strconv.Itoa(cards), func(b *testing.B) {
			b.SetBytes(int64(len(page.Body)))
			for b.Loop() {
				Read(page)
			}
		})
	}
}
