package importer

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pricetide/pricetide/internal/importer/rows"
)

// readJSONLines reads one object from each line.
func readJSONLines(lines *lineReader, visit func(*record) error) ([]string, error) {
	var (
		ignored []string
		object  map[string]json.RawMessage
		r       record
	)
	for line, ok := lines.next(); ok; line, ok = lines.next() {
		if line = strings.Trim(line, " \t\ufeff"); line == "" {
			continue
		}
		r = record{line: lines.number}
		clear(object)
		if err := json.Unmarshal([]byte(line), &object); err != nil {
			r.problem = &rows.FieldError{Problem: fmt.Sprintf("%.40q is not a JSON object (%v): write one whole object on each line", line, err)}
		}
		for _, name := range slices.Sorted(maps.Keys(object)) {
			column, known := knownColumns[looseName(name)]
			if !known {
				ignored = noteIgnored(ignored, name)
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
	r.exact[column] = value[0] != '"'
	return problem
}
