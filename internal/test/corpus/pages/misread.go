package pages

import (
	"fmt"
	"path/filepath"

	"golang.org/x/net/html/charset"

	"github.com/pricetide/pricetide/schemas"
)

// Misread is a small page of a kind that trackers misread. These pages are model-written and model-labelled.
type Misread struct {
	Name, URL string
	// HTML is the page's text, and Charset the encoding that its store uses.
	HTML, Charset string
	// Body and ContentType are the page as its store would serve it.
	Body        []byte `json:"-"`
	ContentType string `json:"-"`

	Want struct {
		Price, Currency string
		InStock         *bool `json:"in_stock"`
	}
}

// WantStock returns the stock that the page is labelled with.
func (m *Misread) WantStock() schemas.Stock {
	switch {
	case m.Want.InStock == nil:
		return schemas.Stock_STOCK_UNSPECIFIED
	case *m.Want.InStock:
		return schemas.Stock_STOCK_IN
	}
	return schemas.Stock_STOCK_OUT
}

// ReadMisread reads the misread pages in a folder of test data.
func ReadMisread(dir string) (all []Misread, err error) {
	for _, name := range []string{"misread-pages.jsonl", "misread-pages-2026.jsonl"} {
		rows, err := ReadLines[Misread](filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	for i := range all {
		if err := all[i].encode(); err != nil {
			return nil, fmt.Errorf("%s: %w", all[i].Name, err)
		}
	}
	return all, nil
}

// encode fills Body and ContentType.
func (m *Misread) encode() (err error) {
	encoding, name := charset.Lookup(m.Charset)
	if encoding == nil {
		return fmt.Errorf("unknown charset %q", m.Charset)
	}
	m.ContentType = "text/html; charset=" + name
	m.Body, err = encoding.NewEncoder().Bytes([]byte(m.HTML))
	return err
}
