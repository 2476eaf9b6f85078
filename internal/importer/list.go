package importer

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxListRows is the most rows in a list of things to watch.
const maxListRows = 10_000

// ListRow is one row of a list of things to watch. What the list leaves out is empty.
type ListRow struct {
	Line                      int
	URL, Selector, Store, SKU string
	// Target is a plain decimal.
	Target, Currency                         string
	Paused, BackInStock, ExpiresAt, Channels string
	// Problem says why the row cannot be used.
	Problem error
}

// List is what ReadList found.
type List struct {
	Rows []ListRow
	// Ignored names the columns that were not read.
	Ignored []string
}

type listColumn func(*ListRow) *string

// listColumns are by loose name. A "price" is not among them: it may be today's, and as a target it would fire at once.
var listColumns = map[string]listColumn{
	"url":                  func(r *ListRow) *string { return &r.URL },
	"selector":             func(r *ListRow) *string { return &r.Selector },
	"store":                func(r *ListRow) *string { return &r.Store },
	"sku":                  func(r *ListRow) *string { return &r.SKU },
	"targetprice":          func(r *ListRow) *string { return &r.Target },
	"currency":             func(r *ListRow) *string { return &r.Currency },
	"paused":               func(r *ListRow) *string { return &r.Paused },
	"backinstock":          func(r *ListRow) *string { return &r.BackInStock },
	"expiresat":            func(r *ListRow) *string { return &r.ExpiresAt },
	"notificationchannels": func(r *ListRow) *string { return &r.Channels },
}

var listAliases = map[string]string{
	"link": "url", "producturl": "url", "productlink": "url",
	"target": "targetprice", "maxprice": "targetprice", "desiredprice": "targetprice",
}

var (
	listSeparators = []string{"\t", ";", ",", "|"}
	// formulaGuard is the apostrophe that an export puts before what a spreadsheet would run.
	formulaGuard = regexp.MustCompile(`(^|[;\t\r\n])'([ "]*[-=+@＝＋－＠])`)
)

// ReadList reads a table with a header, or else lines that each hold a link and perhaps a target.
func ReadList(content []byte) (List, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), content)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return List{}, errors.New("this is not UTF-8 text: save the sheet as CSV UTF-8")
	}
	lines := newLineReader(bytes.NewReader(text))
	header := findListHeader(lines)
	read := header.read
	if header.columns == nil {
		lines, read = newLineReader(bytes.NewReader(text)), readPasted
	} else if header.repeated != "" {
		return List{}, fmt.Errorf("line %d: two columns mean %q: remove or rename one", lines.number, header.repeated)
	}

	list := List{Ignored: header.ignored}
	for line, ok := lines.next(); ok; line, ok = lines.next() {
		row := ListRow{Line: lines.number}
		if strings.Trim(line, " \u00a0\t,;|\"") == "" || header.columns != nil && strings.TrimPrefix(line, "\ufeff") == header.line {
			continue
		}
		if len(list.Rows) == maxListRows {
			return List{}, fmt.Errorf("a list has at most %d rows: split it", maxListRows)
		}
		if row.Problem = read(&row, line, lines); errors.Is(row.Problem, errOpenQuote) {
			return List{}, fmt.Errorf("line %d: %w", row.Line, row.Problem)
		}
		if !utf8.ValidString(row.URL + row.Selector + row.Store + row.SKU + row.Target + row.Currency) {
			row.Problem = errors.New("this row is not UTF-8 text: save the sheet as CSV UTF-8")
		}
		list.Rows = append(list.Rows, row)
	}
	if err := lines.err(); err != nil {
		return List{}, err
	}
	if len(list.Rows) == 0 {
		return List{}, errors.New("the list has no rows: put one link on each line")
	}
	normalizeTargets(list.Rows)
	return list, nil
}

type listHeader struct {
	line, separator string
	// columns is nil at each cell that is ignored.
	columns  []listColumn
	ignored  []string
	repeated string
}

// findListHeader gives the first line that names url, or store and sku. It gives up at a link.
func findListHeader(lines *lineReader) listHeader {
	for line, ok := lines.next(); ok && lines.number <= maxTitleLines && !linkPattern.MatchString(line); line, ok = lines.next() {
		for _, separator := range listSeparators {
			header, found := listHeader{line: line, separator: separator}, map[string]bool{}
			for _, name := range splitLine(line, separator) {
				key := looseName(name)
				if meant, isAlias := listAliases[key]; isAlias {
					key = meant
				}
				if listColumns[key] == nil {
					header.ignored = noteIgnored(header.ignored, name)
				} else if found[key] {
					header.repeated = name
				}
				found[key], header.columns = true, append(header.columns, listColumns[key])
			}
			if len(header.columns) > 1 && (found["url"] || found["store"] && found["sku"]) {
				return header
			}
		}
		// With one column, a comma is part of a link.
		if name := looseName(line); name == "url" || listAliases[name] == "url" {
			return listHeader{line: line, separator: "\t", columns: []listColumn{listColumns["url"]}}
		}
	}
	return listHeader{}
}

func (h listHeader) read(row *ListRow, line string, lines *lineReader) error {
	cells, err := (&cellSplitter{separator: h.separator, nextLine: lines.next}).split(line)
	if err != nil {
		return err
	}
	width := min(len(cells), len(h.columns))
	for i, column := range h.columns[:width] {
		if column != nil && !isPlaceholder(cells[i]) {
			*column(row) = formulaGuard.ReplaceAllString(cells[i], "$1$2")
		}
	}
	if row.URL != "" {
		row.Store, row.SKU = "", ""
	}
	if !isBlank(cells[width:]) {
		return fmt.Errorf("the row has more cells than the header: put quotes around those that contain %q", h.separator)
	}
	return nil
}
