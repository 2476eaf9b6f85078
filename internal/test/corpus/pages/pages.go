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

	"github.com/pricetide/pricetide/internal/test/corpus"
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
	Currency     string   `json:"currency"`
	HTML         []byte   `json:"-"`
}

// Set is a folder of the corpus that holds pages and their labels.
type Set string

// The sets.
const (
	// Older has pages of 2021.
	Older Set = "pages"
	// Recent has pages of 2023 to 2026.
	Recent Set = "pages-2026"
)

// Load reads the older pages, or skips the test if there is no corpus.
func Load(t testing.TB) []Page {
	t.Helper()
	return Older.Load(t)
}

// Read reads the older pages of the corpus in a folder.
func Read(dir string) ([]Page, error) { return Older.Read(dir) }

// Load reads the set's pages, or skips the test if the corpus does not have them.
func (s Set) Load(t testing.TB) []Page {
	t.Helper()
	dir := corpus.Dir(t)
	if _, err := os.Stat(filepath.Join(dir, string(s))); err != nil {
		t.Skipf("the corpus has no %s: %v", s, err)
	}
	all, err := s.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// Read reads the set's pages from the corpus in a folder.
func (s Set) Read(dir string) ([]Page, error) {
	all, err := ReadLines[Page](filepath.Join(dir, string(s), "truth.jsonl"))
	for i := 0; i < len(all) && err == nil; i++ {
		all[i].HTML, err = gunzip(filepath.Join(dir, string(s), all[i].ID+".html.gz"))
	}
	return all, err
}

// Lines is ReadLines for a test.
func Lines[Row any](t testing.TB, path string) []Row {
	t.Helper()
	rows, err := ReadLines[Row](path)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// ReadLines reads a JSON Lines file of labelled cases.
func ReadLines[Row any](path string) (rows []Row, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var row Row
		if err := decoder.Decode(&row); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		rows = append(rows, row)
	}
	return rows, nil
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
