package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/storerule"
	"github.com/pricetide/pricetide/internal/test/corpus/pages"
	"github.com/pricetide/pricetide/schemas"
)

// target is the least that a set of pages must score.
type target struct {
	set           pages.Set
	years         string
	precision, f1 float64
}

var targets = []target{
	// The older pages are held to what they score, so that one more miss fails.
	{set: pages.Older, years: "2021", precision: 0.934, f1: 0.926},
	{set: pages.Recent, years: "2023 to 2026", precision: 0.98, f1: 0.96},
}

func (t target) check(score pages.Score) error {
	if score.Precision() < t.precision || score.F1() < t.f1 {
		return fmt.Errorf("the pages of %s need a precision of %.3f and an F1 of %.3f, and have %s",
			t.years, t.precision, t.f1, score)
	}
	return nil
}

func scoreRealPages(dir string) error {
	shipped, err := storerule.Load("")
	if err != nil {
		return err
	}
	var missed []error
	for _, target := range targets {
		all, err := target.set.Read(dir)
		if err != nil {
			return fmt.Errorf("%w: set PRICETIDE_CORPUS to the folder of the corpus", err)
		}
		fmt.Printf("%d real pages of %s, which were used in development\n", len(all), target.years)
		fmt.Println("With the shipped store rules")
		withRules := scorePages(all, shipped)
		fmt.Println("With no store rules")
		withoutRules := scorePages(all, nil)
		missed = append(missed, cmp.Or(target.check(withRules), target.check(withoutRules)))
	}
	return errors.Join(missed...)
}

func scorePages(all []pages.Page, rules *storerule.Set) (score pages.Score) {
	var answers, unpriced, currency, soldOut, soldOutPrice, forSale tally
	for _, page := range all {
		got := extract.Read(extract.Page{
			URL:         page.URL,
			ContentType: pages.ContentType,
			Body:        page.HTML,
			Rule:        rules.ForURL(page.URL),
		})
		price, code := priceOf(got)
		right := score.Add(page, price)
		why := cmp.Or(got.Cause, got.Evidence)
		answers.add(right, "%.9s %.60s: got %q, want %v. %s", page.ID, page.URL, price, page.Prices, why)
		if len(page.Prices) == 0 {
			unpriced.add(right, "%.9s has no price", page.ID)
		}
		if page.Currency != "" && price != "" {
			currency.add(code == page.Currency, "%.9s: got %s, want %s", page.ID, code, page.Currency)
		}
		if page.Availability == "OutOfStock" {
			soldOut.add(got.Stock == schemas.Stock_STOCK_OUT, "%.9s is sold out", page.ID)
			soldOutPrice.add(right, "%.9s is sold out, and its price is misread", page.ID)
		} else {
			forSale.add(got.Stock != schemas.Stock_STOCK_OUT, "%.9s is not labelled sold out", page.ID)
		}
	}
	fmt.Printf("  %s\n", score)
	fmt.Printf("  pages answered rightly: %s\n", &answers)
	fmt.Printf("  pages without a price that are given none: %s\n", &unpriced)
	fmt.Printf("  currency, where labelled and priced: %s\n", &currency)
	fmt.Printf("  sold-out pages: %s read as sold out, %s with the right price or none\n", &soldOut, &soldOutPrice)
	fmt.Printf("  other pages not read as sold out: %s\n", &forSale)
	return score
}
