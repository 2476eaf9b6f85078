package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pricetide/pricetide/internal/base/table"
	"github.com/pricetide/pricetide/internal/importer/rows"
)

// header says which cell of a history file's rows holds which column.
type header struct {
	table.Header
	cellOf map[rows.Column]int
	// ignored names the columns that are not read.
	ignored []string
	// repeated is a column that the header names twice, if any.
	repeated string
}

func newHeader(candidate table.Header) header {
	h := header{Header: candidate, cellOf: map[rows.Column]int{}}
	for cell, name := range h.Names {
		column, known := knownColumns[normalizeName(name)]
		switch {
		case !known:
			h.ignored = appendIgnored(h.ignored, name)
		case h.has(column):
			h.repeated = column.String()
		default:
			h.cellOf[column] = cell
		}
	}
	if !h.allowsFares() {
		h.ignore(rows.FareColumns)
	} else if !h.allowsProducts() {
		h.ignore(rows.ProductColumns)
	}
	return h
}

func (h *header) has(column rows.Column) bool {
	_, found := h.cellOf[column]
	return found
}

func (h *header) ignore(columns []rows.Column) {
	for _, column := range columns {
		if h.has(column) {
			h.ignored = appendIgnored(h.ignored, h.Names[h.cellOf[column]])
			delete(h.cellOf, column)
		}
	}
}

func (h *header) allowsProducts() bool { return h.has(rows.URL) || h.has(rows.SKU) }

// allowsFares reports whether a row that fills every column would be a fare.
func (h *header) allowsFares() bool {
	var filled rows.Fields
	for column := range h.cellOf {
		filled[column] = column.String()
	}
	return filled.IsFare()
}

// missing returns the needed columns that the header lacks.
func (h *header) missing() []rows.Column {
	needed := []rows.Column{rows.ObservedAt, rows.Price, rows.Currency}
	switch {
	case h.has(rows.Legs), h.has(rows.URL): // Each identifies an item by itself.
	case h.allowsFares():
		needed = append(needed, rows.Origin, rows.Destination, rows.DepartureDate)
	default:
		needed = append(needed, rows.Store, rows.SKU)
	}
	return slices.DeleteFunc(needed, h.has)
}

// validate says why h cannot be the header of a history file.
func (h *header) validate() error {
	const needed = "observed_at, price, currency, and either url or store and sku " +
		"(for fares: origin, destination and departure_date)"
	switch missing := h.missing(); {
	case len(h.cellOf) == 0:
		const advice = "add a line that names the columns " + needed + " (JSON Lines must start with an object)"
		return fmt.Errorf("found no header in the first %d lines: %s", table.MaxHeaderLine, advice)
	case len(missing) > 0:
		names := strings.Join(h.Names, string(h.Separator))
		return fmt.Errorf("line %d: the header %.200q lacks %v: it needs %s", h.Line, names, missing, needed)
	case h.repeated != "":
		return fmt.Errorf("line %d: the header names %s twice: remove or rename one of the columns", h.Line, h.repeated)
	}
	return nil
}
