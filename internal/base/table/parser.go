package table

import (
	"encoding/csv"
	"errors"
	"io"
)

// maxRepairs bounds the work on one row. A row needs a second repair only if it spans several lines.
const maxRepairs = 10

var errOpenQuote = errors.New(
	`a quote opens a cell and none closes it: end the cell with ", and write a quote inside it as ""`)

// parser splits one row at a time with encoding/csv.
type parser struct {
	csv   *csv.Reader
	input *rowInput
}

// newParser returns a parser that calls nextLine when a quoted cell continues on the next line.
func newParser(separator rune, opts Options, nextLine func() (string, bool)) parser {
	input := &rowInput{nextLine: nextLine, maxBytes: opts.MaxRowBytes}
	reader := csv.NewReader(input)
	reader.Comma = separator
	reader.LazyQuotes = opts.LazyQuotes
	reader.FieldsPerRecord = -1 // Callers judge the number of cells.
	reader.ReuseRecord = true
	return parser{csv: reader, input: input}
}

// parse returns the cells of the row that starts with line. A row that encoding/csv refuses for its quotes is parsed
// again with those quotes repaired.
func (p parser) parse(line string) ([]string, error) {
	if line == "" || line == "\r" {
		return nil, nil // encoding/csv would skip this line and take the next.
	}
	p.input.reset(line)
	for range maxRepairs {
		cells, err := p.csv.Read()
		if !errors.Is(err, csv.ErrQuote) && !errors.Is(err, csv.ErrBareQuote) {
			return cells, err
		}
		row := p.input.text()
		repaired, ok := repairQuotes(row, string(p.csv.Comma))
		if !ok || repaired == row {
			break
		}
		p.input.reset(repaired)
	}
	return nil, errOpenQuote
}

// rowInput feeds a csv.Reader one line at a time, so that it never reads past the current row.
// It keeps the row's text for repairQuotes.
type rowInput struct {
	nextLine func() (string, bool)
	maxBytes int
	// row has the lines of the row so far, each ended by LF.
	row []byte
	// offset is how much of row has been read.
	offset int
}

func (in *rowInput) reset(text string) {
	in.row = in.row[:0]
	in.offset = 0
	in.appendLine(text)
}

func (in *rowInput) appendLine(line string) { in.row = append(append(in.row, line...), '\n') }

// text returns the row without its last LF.
func (in *rowInput) text() string { return string(in.row[:len(in.row)-1]) }

func (in *rowInput) Read(buffer []byte) (int, error) {
	if in.offset == len(in.row) {
		line, ok := in.nextLine()
		if !ok {
			return 0, io.EOF
		}
		if len(in.row) > in.maxBytes {
			return 0, errOpenQuote
		}
		in.appendLine(line)
	}
	n := copy(buffer, in.row[in.offset:])
	in.offset += n
	return n, nil
}
