// Package pages loads the labelled product pages of the corpus and scores prices read from them.
package pages

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/corpus"
	"github.com/pricetide/pricetide/schemas"
)

// ContentType is how the pages were saved, whatever their own meta tags say.
const ContentType = "text/html; charset=utf-8"

// Page is a real page and its labels.
type Page struct {
	ID  string `json:"id"`
	URL string `json:"url"`
	// Prices are the accepted answers. There are none if the page shows no price.
	Prices       []string `json:"price"`
	Availability string   `json:"availability"`
	HTML         []byte   `json:"-"`
}

// Load reads every page, or skips the test if there is no corpus.
func Load(t testing.TB) []Page {
	t.Helper()
	dir := filepath.Join(corpus.Dir(t), "pages")
	all := Lines[Page](t, filepath.Join(dir, "truth.jsonl"))
	for i := range all {
		var err error
		if all[i].HTML, err = gunzip(filepath.Join(dir, all[i].ID+".html.gz")); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

// Lines reads a JSON Lines file of labelled cases.
func Lines[Row any](t testing.TB, path string) (rows []Row) {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var row Row
		if err := decoder.Decode(&row); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		rows = append(rows, row)
	}
	return rows
}

func gunzip(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unzipped)
}

// Score counts answers. A wrong price is both a false positive and a false negative.
type Score struct {
	TruePositives, FalsePositives, FalseNegatives int
}

// Add counts the decimal read from a page, empty for none, and reports whether it is right.
func (s *Score) Add(page Page, price string) (right bool) {
	if slices.ContainsFunc(page.Prices, func(accepted string) bool { return sameDecimal(accepted, price) }) {
		s.TruePositives++
		return true
	}
	if price != "" {
		s.FalsePositives++
	}
	if len(page.Prices) > 0 {
		s.FalseNegatives++
	}
	return price == "" && len(page.Prices) == 0
}

// Precision is the share of the prices given that are right.
func (s Score) Precision() float64 { return share(s.TruePositives, s.FalsePositives) }

// Recall is the share of the pages' prices that were found.
func (s Score) Recall() float64 { return share(s.TruePositives, s.FalseNegatives) }

// F1 is the harmonic mean of precision and recall.
func (s Score) F1() float64 { return share(2*s.TruePositives, s.FalsePositives+s.FalseNegatives) }

func (s Score) String() string {
	return fmt.Sprintf("price F1 %.3f, precision %.3f, recall %.3f (%d right, %d wrong)",
		s.F1(), s.Precision(), s.Recall(), s.TruePositives, s.FalsePositives)
}

func share(part, rest int) float64 { return float64(part) / float64(max(part+rest, 1)) }

func sameDecimal(a, b string) bool {
	x, errX := schemas.ParseTarget(strings.TrimSpace(a), "")
	y, errY := schemas.ParseTarget(b, "")
	return errX == nil && errY == nil && x.GetTenThousandths() == y.GetTenThousandths()
}
