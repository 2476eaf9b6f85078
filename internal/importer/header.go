package importer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pricetide/pricetide/internal/importer/rows"
)

// maxIgnored bounds the list of ignored columns, which in JSON Lines could grow with each row.
const maxIgnored = 20

// knownColumns leaves out a push's status: history is prices only, and exports have a "status" of their own.
var knownColumns = byLooseName(slices.Concat(
	[]rows.Column{rows.ObservedAt, rows.Price, rows.Currency, rows.InStock}, rows.ProductColumns, rows.FareColumns))

func byLooseName(columns []rows.Column) map[string]rows.Column {
	// The API's name for it, which would otherwise be ignored and leave every fare in economy.
	named := map[string]rows.Column{looseName("cabin_class"): rows.Cabin}
	for _, column := range columns {
		named[looseName(column.String())] = column
	}
	return named
}

// looseName is the same for "observed_at", "Observed At" and "observedAt".
func looseName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '%' {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// header says which cell of a table's rows holds which column.
type header struct {
	line      int
	separator string
	names     []string
	cellOf    map[rows.Column]int
	ignored   []string
	repeated  string
}

func newHeader(line int, separator string, names []string) header {
	h := header{line: line, separator: separator, names: slices.Clone(names), cellOf: map[rows.Column]int{}}
	for cell, name := range names {
		column, known := knownColumns[looseName(name)]
		switch {
		case !known:
			h.ignored = noteIgnored(h.ignored, name)
		case h.has(column):
			h.repeated = column.String()
		default:
			h.cellOf[column] = cell
		}
	}
	if !h.namesFares() {
		h.ignore(rows.FareColumns)
	} else if !h.namesProducts() {
		h.ignore(rows.ProductColumns)
	}
	return h
}

func (h *header) ignore(columns []rows.Column) {
	for _, column := range columns {
		if h.has(column) {
			h.ignored = noteIgnored(h.ignored, h.names[h.cellOf[column]])
			delete(h.cellOf, column)
		}
	}
}

func (h *header) namesProducts() bool { return h.has(rows.URL) || h.has(rows.SKU) }

// namesFares asks of the columns what is asked of a row's fields.
func (h *header) namesFares() bool {
	var given rows.Fields
	for column := range h.cellOf {
		given[column] = column.String()
	}
	return given.IsFare()
}

func noteIgnored(ignored []string, name string) []string {
	if name == "" || len(ignored) == maxIgnored || slices.Contains(ignored, name) {
		return ignored
	}
	return append(ignored, name)
}

func (h *header) has(column rows.Column) bool {
	_, found := h.cellOf[column]
	return found
}

func (h *header) missing() []rows.Column {
	needed := []rows.Column{rows.ObservedAt, rows.Price, rows.Currency}
	switch {
	case h.has(rows.Legs), h.has(rows.URL):
	case h.namesFares():
		needed = append(needed, rows.Origin, rows.Destination, rows.DepartureDate)
	default:
		needed = append(needed, rows.Store, rows.SKU)
	}
	return slices.DeleteFunc(needed, h.has)
}

// validate says why h cannot be the header of a table.
func (h *header) validate() error {
	const wanted = "observed_at, price, currency, and either url or store and sku (for fares: origin, destination and departure_date)"
	switch missing := h.missing(); {
	case len(h.cellOf) == 0:
		return fmt.Errorf("found no header in the first %d lines: add a line that names the columns %s (JSON Lines must start with an object)", maxTitleLines, wanted)
	case len(missing) > 0:
		return fmt.Errorf("line %d: the header %.200q lacks %v: it needs %s", h.line, strings.Join(h.names, h.separator), missing, wanted)
	case h.repeated != "":
		return fmt.Errorf("line %d: the header names %s twice: remove or rename one of the columns", h.line, h.repeated)
	}
	return nil
}
