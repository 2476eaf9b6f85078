package importer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/pricetide/pricetide/internal/importer/rows"
)

// maxIgnoredColumns bounds the list of ignored columns, which in JSON Lines could grow with each row.
const maxIgnoredColumns = 20

// knownColumns are the columns of a history file, by normalized name.
var knownColumns = indexColumns()

func indexColumns() map[string]rows.Column {
	// The status and cause of a push are left out: history is prices only, and exports have a "status" of their own.
	shared := []rows.Column{rows.ObservedAt, rows.Price, rows.Currency, rows.InStock}
	// The API calls the cabin "cabin_class". Ignoring that name would silently put every fare in economy.
	byName := map[string]rows.Column{normalizeName("cabin_class"): rows.Cabin}
	for _, column := range slices.Concat(shared, rows.ProductColumns, rows.FareColumns) {
		byName[normalizeName(column.String())] = column
	}
	return byName
}

// normalizeName returns the same for "observed_at", "Observed At" and "observedAt".
func normalizeName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '%' {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// appendIgnored adds a column to the list of those that were ignored, once.
func appendIgnored(ignored []string, name string) []string {
	if name == "" || len(ignored) == maxIgnoredColumns || slices.Contains(ignored, name) {
		return ignored
	}
	return append(ignored, name)
}
