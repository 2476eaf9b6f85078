package importer

import (
	"errors"
	"strings"
)

var errOpenQuote = errors.New(`a quote opens a cell and none closes it: end the cell with ", and write a quote inside it as ""`)

// cellSplitter splits rows as RFC 4180 does, and also takes padding around
// quotes, and quotes that are just text, as in `27" screen`. encoding/csv allows
// those only with LazyQuotes, which lets one stray quote swallow rows in silence.
type cellSplitter struct {
	separator string
	// nextLine continues a quoted cell.
	nextLine func() (string, bool)
	cells    []string
}

// split gives trimmed cells, which are valid until the next call.
func (s *cellSplitter) split(line string) ([]string, error) {
	s.cells = s.cells[:0]
	for more := true; more; {
		var cell string
		var err error
		if cell, line, more, err = s.cut(line); err != nil {
			return nil, err
		}
		s.cells = append(s.cells, withoutFormula(strings.TrimSpace(cell)))
	}
	return s.cells, nil
}

// cut takes the first cell off a line.
func (s *cellSplitter) cut(line string) (cell, rest string, more bool, err error) {
	if inside, quoted := strings.CutPrefix(strings.TrimLeft(line, " "), `"`); quoted {
		text, after, err := s.cutQuoted(inside)
		if err != nil {
			return "", "", false, err
		}
		padding, rest, more := strings.Cut(after, s.separator)
		if strings.TrimSpace(padding) == "" {
			return text, rest, more, nil
		}
		if strings.Contains(text, "\n") {
			return "", "", false, errOpenQuote
		}
		// The quotes were part of the text, as in `"Classic" kettle`.
	}
	cell, rest, more = strings.Cut(line, s.separator)
	return cell, rest, more, nil
}

// cutQuoted reads up to the closing quote, over several lines if need be.
func (s *cellSplitter) cutQuoted(line string) (text, after string, err error) {
	var cell strings.Builder
	for cell.Len() <= maxRowBytes {
		part, rest, closed := strings.Cut(line, `"`)
		cell.WriteString(part)
		switch {
		case !closed:
			next, ok := s.nextLine()
			if !ok {
				return "", "", errOpenQuote
			}
			cell.WriteByte('\n')
			line = next
		case strings.HasPrefix(rest, `"`):
			cell.WriteByte('"')
			line = rest[1:]
		default:
			return cell.String(), rest, nil
		}
	}
	return "", "", errOpenQuote
}

// withoutFormula unwraps ="0042", which exports write so that a spreadsheet keeps the zeros.
func withoutFormula(cell string) string {
	if inside, ok := strings.CutPrefix(cell, `="`); ok {
		if text, ok := strings.CutSuffix(inside, `"`); ok {
			return text
		}
	}
	return cell
}

// splitLine gives no cells for a line that does not split.
func splitLine(line, separator string) []string {
	splitter := cellSplitter{separator: separator, nextLine: func() (string, bool) { return "", false }}
	cells, _ := splitter.split(line)
	return cells
}
