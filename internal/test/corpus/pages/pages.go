// Package pages loads the labelled product pages of the corpus and scores prices read from them.
package pages

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/pricetide/pricetide/internal/test/corpus"
)

// ContentType is the content type of every real page. All were saved as UTF-8, whatever their own meta tags say.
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
