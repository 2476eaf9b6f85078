package table

import (
	"iter"
	"strings"
	"unicode/utf8"
)

const (
	// Separators are the characters that may separate cells, in the order in which they are tried.
	Separators = "\t;,|"
	// MaxHeaderLine is the last line that may hold the header. Titles and notes may come before it.
	MaxHeaderLine = 100
)

// Header is a line that names a table's columns.
type Header struct {
	// Line counts from 1.
	Line int
	// Text is the line as it is written.
	Text      string
	Separator rune
	// Names are the cells of the line. There are none if Separator cannot split it.
	Names []string
}

// HeaderCandidates yields each of the first lines, split by each separator in turn. That includes a separator which
// an earlier line declares as Excel does, with "sep=". The caller stops at the candidate that has the columns it needs,
// which leaves lines at the first row.
func HeaderCandidates(lines *Lines) iter.Seq[Header] {
	return func(yield func(Header) bool) {
		separators := []rune(Separators)
		for lines.Number() < MaxHeaderLine {
			text, ok := lines.Next()
			if !ok {
				return
			}
			if declared, ok := strings.CutPrefix(strings.Trim(text, `"`), "sep="); ok && declared != "" {
				separator, _ := utf8.DecodeRuneInString(declared)
				separators = append(separators, separator)
			}
			for _, separator := range separators {
				names := SplitLine(text, separator)
				if !yield(Header{Line: lines.Number(), Text: text, Separator: separator, Names: names}) {
					return
				}
			}
		}
	}
}
