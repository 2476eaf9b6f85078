package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pricetide/pricetide/internal/importer/rows"
)

// maxTitleLines is how far down the header may stand.
const maxTitleLines = 100

// readTable reads CSV and its relatives.
func readTable(lines *lineReader, visit func(*record) error) ([]string, error) {
	header := findHeader(lines)
	if err := header.validate(); err != nil {
		return nil, err
	}
	splitter := cellSplitter{separator: header.separator, nextLine: lines.next}
	var r record
	for line, ok := lines.next(); ok; line, ok = lines.next() {
		r = record{line: lines.number}
		cells, err := splitter.split(line)
		if err != nil {
			// Where the next row starts is unknown, so this one cannot be skipped.
			return nil, fmt.Errorf("line %d: %w", r.line, err)
		}
		// Files that were joined end to end repeat their header.
		if isBlank(cells) || slices.EqualFunc(cells, header.names, sameName) {
			continue
		}
		header.fill(&r, cells)
		if err := visit(&r); err != nil {
			return nil, err
		}
	}
	return header.ignored, nil
}

// findHeader gives the first line that names every needed column with some
// separator or, failing that, the one that comes closest.
func findHeader(lines *lineReader) header {
	separators := []string{",", ";", "\t", "|"}
	var closest header
	for lines.number < maxTitleLines {
		line, ok := lines.next()
		if !ok {
			break
		}
		if declared, ok := strings.CutPrefix(strings.Trim(line, `"`), "sep="); ok && declared != "" {
			separators = append(separators, declared[:1])
		}
		for _, separator := range separators {
			candidate := newHeader(lines.number, separator, splitLine(line, separator))
			if len(candidate.missing()) == 0 {
				return candidate
			}
			if len(candidate.cellOf) > len(closest.cellOf) {
				closest = candidate
			}
		}
	}
	return closest
}

func (h *header) fill(r *record, cells []string) {
	// Unnamed columns at the end must not hide a cell that a stray separator pushed there.
	width := len(h.names)
	for h.names[width-1] == "" {
		width--
	}
	if len(cells) > width && !isBlank(cells[width:]) {
		r.problem = &rows.FieldError{Problem: fmt.Sprintf("%.40q stands beyond the header's %d columns: put quotes around cells that contain %q",
			strings.Join(cells[width:], h.separator), width, h.separator)}
		return
	}
	for column, cell := range h.cellOf {
		if cell < len(cells) {
			r.fields[column] = cells[cell]
		}
	}
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

func sameName(a, b string) bool { return strings.TrimPrefix(a, "\ufeff") == b }
