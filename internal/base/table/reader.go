// Package table reads CSV and its relatives as people and spreadsheets save them: with any common separator, titles
// above the header, empty rows and padded cells. Package encoding/csv does the parsing.
//
// To read a table, wrap its text in [NewLines], pick the header from [HeaderCandidates], and range over [Rows].
package table

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

const byteOrderMark = "\ufeff"

var errJoinedRows = errors.New("a quote opens a cell that closes only in a later row: " +
	`put quotes around each cell that has one, and write a quote inside it as ""`)

// Row is one row below the header.
type Row struct {
	// Line is the line on which the row starts, counted from 1.
	Line int
	// Cells are trimmed, and may be more or fewer than the header's. The next row reuses the slice.
	Cells []string
	// MayBeJoined is set if a cell holds a line break and enough separators for a whole row.
	// That is the trace of a stray quote, which joins rows up to the next quote.
	MayBeJoined bool
}

// Rows yields the rows below a header that [HeaderCandidates] has just found in lines. It skips empty rows, and the
// repeated header of files that were joined end to end. An error ends the rows, since the next one cannot be located.
func Rows(lines *Lines, header Header) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		parser := newParser(header.Separator, lines.opts, lines.Next)
		for line, ok := lines.Next(); ok; line, ok = lines.Next() {
			row := Row{Line: lines.Number()}
			cells, err := parser.parse(strings.TrimPrefix(line, byteOrderMark))
			if lines.Err() != nil {
				break
			}
			if err == nil && !lines.opts.LazyQuotes && header.joinsWholeRows(cells) {
				err = errJoinedRows
			}
			if err != nil {
				yield(Row{}, fmt.Errorf("line %d: %w", row.Line, err))
				return
			}
			row.MayBeJoined = slices.ContainsFunc(cells, header.mayBeRows)
			row.Cells = clean(cells)
			if IsBlank(row.Cells) || slices.Equal(row.Cells, header.Names) {
				continue
			}
			if !yield(row, nil) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			yield(Row{}, err)
		}
	}
}

func (h Header) mayBeRows(cell string) bool {
	return strings.Contains(cell, "\n") && strings.Count(cell, string(h.Separator)) >= len(h.Names)-1
}

// joinsWholeRows reports whether a cell spans lines of which each would be a whole row without the cell's quotes.
// Two stray quotes in one column make valid CSV of that shape, which would swallow the rows between them.
func (h Header) joinsWholeRows(cells []string) bool {
	if len(h.Names) < 2 || !slices.ContainsFunc(cells, h.mayBeRows) {
		return false
	}
	separator := string(h.Separator)
	for line := range strings.SplitSeq(strings.Join(cells, separator), "\n") {
		if line != "" && strings.Count(line, separator) != len(h.Names)-1 {
			return false
		}
	}
	return true
}

// SplitLine returns the trimmed cells of a single line, or none if the line leaves a quote open.
func SplitLine(line string, separator rune) []string {
	noMoreLines := func() (string, bool) { return "", false }
	cells, err := newParser(separator, Options{}, noMoreLines).parse(line)
	if err != nil {
		return nil
	}
	return clean(cells)
}

// IsBlank reports whether all cells are empty.
func IsBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

// clean trims cells in place. It also unwraps ="0042", which exports write so that a spreadsheet keeps the zeros.
func clean(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		inside, opened := strings.CutPrefix(cells[i], `="`)
		if text, closed := strings.CutSuffix(inside, `"`); opened && closed {
			cells[i] = text
		}
	}
	return cells
}
