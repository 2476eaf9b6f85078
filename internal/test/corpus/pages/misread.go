package pages

import "path/filepath"

// Misread is a small page of a kind that trackers misread. These pages are model-written and model-labelled.
type Misread struct {
	// HTML is to be served in Charset.
	Name, URL, HTML, Charset string
	Want                     struct {
		Price, Currency string
		InStock         *bool `json:"in_stock"`
	}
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
	return all, nil
}
