package api

import (
	"bytes"
	"encoding/csv"
	"regexp"
)

const csvContentType = csvType + "; charset=utf-8"

func encodeCSV(header []string, records [][]string) ([]byte, error) {
	var text bytes.Buffer
	err := csv.NewWriter(&text).WriteAll(append([][]string{header}, records...))
	return text.Bytes(), err
}

// formulaStart matches the start of a formula in a cell. It also matches after a semicolon or a tab, where
// spreadsheets in some locales start a new cell.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([ "]*[-=+@＝＋－＠])`)

// escapeFormula keeps a spreadsheet from running a store's text as a formula.
func escapeFormula(text string) string { return formulaStart.ReplaceAllString(text, "$1'$2") }

// textCell returns the cell for text that may be null.
func textCell(text *string) string {
	if text == nil {
		return ""
	}
	return escapeFormula(*text)
}
