package feed

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

var (
	errNoRows   = errors.New("the feed has no row that fits its header: check its quoting, and that lines end in LF or CRLF")
	errNoHeader = errors.New("the feed is neither RSS, Atom nor a table whose header row has link and price: check its address")
)

func readTable(text io.Reader, head string, emit func(*attributes)) error {
	header, separator := findHeader(head)
	if header == nil {
		return errNoHeader
	}
	var product attributes
	fields := make([]*string, len(header))
	for i, name := range header {
		fields[i] = product.field(name)
	}
	rows := newRows(text, separator)
	for found := false; ; {
		row, err := rows.Read()
		switch {
		case errors.Is(err, io.EOF) && !found:
			return errNoRows
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("reading the feed as a table: %w", err)
		}
		if !isAligned(row, len(header), separator) {
			continue
		}
		for i, field := range fields {
			if field != nil {
				*field = strings.TrimSpace(row[i])
			}
		}
		if snakeCase(product.link) != "link" && product.link != "" {
			emit(&product)
			found = true
		}
	}
}

func newRows(text io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(text)
	rows.Comma, rows.LazyQuotes, rows.FieldsPerRecord, rows.ReuseRecord = separator, true, -1, true
	return rows
}

// findHeader looks past any title lines.
func findHeader(head string) (names []string, separator rune) {
	for line := range strings.Lines(head) {
		if !strings.Contains(strings.ToLower(line), "price") {
			continue
		}
		for _, separator := range "\t,;|" {
			names, _ := newRows(strings.NewReader(line), separator).Read()
			for i, name := range names {
				names[i] = strings.TrimPrefix(snakeCase(name), "g:")
			}
			if len(names) <= maxColumns && slices.Contains(names, "link") && slices.Contains(names, "price") {
				return names, separator
			}
		}
	}
	return nil, 0
}

// isAligned is false for a row that could pair one product's link with another column or row:
// a stray quote runs on through the rows below, up to the next.
func isAligned(row []string, columns int, separator rune) bool {
	return len(row) == columns && !slices.ContainsFunc(row, func(cell string) bool {
		return strings.Contains(cell, "\n") && strings.Count(cell, string(separator)) >= columns-1
	})
}
