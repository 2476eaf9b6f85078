package importer

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pricetide/pricetide/internal/base/table"
	"github.com/pricetide/pricetide/internal/importer/rows"
)

// readJSONLines reads one object from each line.
func readJSONLines(lines *table.Lines, visit recordVisitor) ([]string, error) {
	var (
		ignored []string
		object  map[string]json.RawMessage
		r       record
	)
	for line, ok := lines.Next(); ok; line, ok = lines.Next() {
		line = strings.Trim(line, " \t\ufeff")
		if line == "" {
			continue
		}
		r = record{line: lines.Number()}
		clear(object)
		if err := json.Unmarshal([]byte(line), &object); err != nil {
			const format = "%.40q is not a JSON object (%v): write one whole object on each line"
			r.problem = &rows.FieldError{Problem: fmt.Sprintf(format, line, err)}
		}
		for _, name := range slices.Sorted(maps.Keys(object)) {
			column, known := knownColumns[normalizeName(name)]
			if !known {
				ignored = appendIgnored(ignored, name)
			} else if r.problem == nil {
				r.problem = r.setJSON(column, object[name])
			}
		}
		if err := visit(&r); err != nil {
			return nil, err
		}
	}
	return ignored, nil
}

func (r *record) setJSON(column rows.Column, value json.RawMessage) *rows.FieldError {
	if r.fields[column] != "" {
		return column.Errorf("given twice, in different spellings: remove one")
	}
	problem := r.fields.SetJSON(column, value)
	r.fields[column] = strings.TrimSpace(r.fields[column])
	r.isJSONNumber[column] = value[0] != '"'
	return problem
}
