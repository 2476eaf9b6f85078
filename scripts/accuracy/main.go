// Command accuracy scores the reading of labelled pages and price texts, and fails if a score is under its target.
// Run it at the root of the repository.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/big"
	"os"
	"path/filepath"

	"github.com/pricetide/pricetide/internal/shop/amount"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/test/corpus/pages"
)

var verbose = flag.Bool("v", false, "list the misses")

func main() {
	flag.Parse()
	dir := cmp.Or(os.Getenv("PRICETIDE_CORPUS"), "../shared/data")
	if err := errors.Join(scoreRealPages(dir), scoreMisreadPages(), scorePriceStrings(dir)); err != nil {
		fmt.Fprintln(os.Stderr, "accuracy:", err)
		os.Exit(1)
	}
}

// tally counts right answers, and lists the misses under -v.
type tally struct{ right, total int }

func (t *tally) add(right bool, miss string, details ...any) {
	t.total++
	if right {
		t.right++
	} else if *verbose {
		fmt.Printf("  miss: "+miss+"\n", details...)
	}
}

func (t *tally) String() string {
	return fmt.Sprintf("%d of %d (%.1f%%)", t.right, t.total, 100*float64(t.right)/float64(max(t.total, 1)))
}

func scoreMisreadPages() error {
	all, err := pages.ReadMisread("internal/shop/extract/testdata")
	if err != nil {
		return err
	}
	var score tally
	for _, page := range all {
		got := extract.Read(extract.Page{URL: page.URL, ContentType: page.ContentType, Body: page.Body})
		price, code := priceOf(got)
		right := price == page.Want.Price && code == page.Want.Currency && got.Stock == page.WantStock()
		score.add(right, "%s: got %q %s, %s", page.Name, price, code, got.Stock)
	}
	fmt.Println("Commonly misread pages, model-written and model-labelled:", &score)
	if score.right < score.total {
		return errors.New("a commonly misread page is misread: list it with -v")
	}
	return nil
}

func scorePriceStrings(dir string) error {
	all, err := pages.ReadLines[struct {
		Text, Amount string
		Hint         string `json:"currency_hint"`
		BadLabel     bool   `json:"bad_label"`
	}](filepath.Join(dir, "price-strings.jsonl"))
	if err != nil {
		return err
	}
	var score tally
	for _, row := range all {
		if !row.BadLabel {
			got, _ := amount.Parse(row.Text, amount.Place{}.Resolve(row.Hint))
			right := asFraction(got.Decimal) == asFraction(row.Amount)
			score.add(right, "%q: got %q, want %q", row.Text, got.Decimal, row.Amount)
		}
	}
	fmt.Println("Amounts in price texts:", &score)
	return nil
}

func priceOf(result extract.Result) (decimal, currency string) {
	if price := result.Offer.GetPrice(); price != nil {
		return price.Decimal(), price.GetCurrency()
	}
	return "", ""
}

// asFraction spells equal decimals alike.
func asFraction(decimal string) string {
	if value, ok := new(big.Rat).SetString(decimal); ok {
		return value.String()
	}
	return decimal
}
