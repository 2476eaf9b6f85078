package table

import (
	"regexp"
	"strings"
)

// leadingQuotedText matches quoted text at the start of a cell, up to its closing quote or the end of the input.
var leadingQuotedText = regexp.MustCompile(`^ *"(?:[^"]|"")*(?:"|$)`)

// repairQuotes rewrites a row so that it follows RFC 4180. It drops padding around a quoted cell, and escapes quotes
// that are just text, as in `27" screen` and `"Classic" kettle`. It fails if such a quote has joined two lines.
//
// The LazyQuotes option of encoding/csv is no substitute: it reads on after `"Classic" kettle` to the next closing
// quote, and silently loses the rows in between.
func repairQuotes(row, separator string) (repaired string, ok bool) {
	var cells []string
	for more := true; more; {
		quoted := leadingQuotedText.FindString(row)
		padding, rest, hasRest := strings.Cut(row[len(quoted):], separator)
		if quoted != "" && strings.TrimSpace(padding) == "" {
			cells = append(cells, strings.TrimLeft(quoted, " "))
			row, more = rest, hasRest
			continue
		}
		if strings.Contains(quoted, "\n") {
			return "", false
		}
		var text string
		text, row, more = strings.Cut(row, separator)
		cells = append(cells, `"`+strings.ReplaceAll(text, `"`, `""`)+`"`)
	}
	return strings.Join(cells, separator), true
}
