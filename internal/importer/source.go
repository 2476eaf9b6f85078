package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pricetide/pricetide/internal/importer/rows"
)

const (
	stdinPath      = "-"
	gzipMagic      = "\x1f\x8b"
	bufferBytes    = 64 << 10
	maxRowBytes    = 1 << 20
	encodingAdvice = "save the file as CSV UTF-8, or name its encoding, as in --encoding windows-1252"
)

// record is one row as its file spells it.
type record struct {
	line   int
	fields rows.Fields
	// exact marks JSON numbers, whose point is a decimal point in any file.
	exact [len(rows.Fields{})]bool
	// problem is set if the row could not be split into fields.
	problem *rows.FieldError
}

// keepOneKind empties what a product's export has by the name of a fare's column, and the reverse.
func (r *record) keepOneKind() {
	for _, column := range [...]rows.Column{rows.ReturnDate, rows.Legs, rows.Passengers, rows.Carrier, rows.SeatsLeft, rows.FareClass} {
		if isPlaceholder(r.fields[column]) {
			r.fields[column] = ""
		}
	}
	for _, column := range r.fields.Foreign() {
		r.fields[column] = ""
	}
}

// source is a file that can be read more than once.
type source struct {
	file     *os.File
	size     int64
	encoding encoding.Encoding
}

func openSource(path string, opts Options) (*source, error) {
	// Nop leaves invalid UTF-8 to be refused with its line, where a decoder would replace it.
	s := &source{encoding: encoding.Nop}
	named, err := htmlindex.Get(cmp.Or(opts.Encoding, "utf-8"))
	if err != nil {
		return nil, fmt.Errorf("--encoding %q is not known: use a name such as windows-1252, utf-16le or shift_jis", opts.Encoding)
	}
	if named != unicode.UTF8 {
		s.encoding = named
	}
	if path == stdinPath {
		return s, s.copyFrom(opts.Stdin)
	}
	file, err := os.Open(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, failure.Err
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		s.file, s.size = file, info.Size()
		return s, nil
	}
	defer file.Close()
	if err == nil && info.IsDir() {
		return nil, errors.New("this is a folder: name the files in it")
	}
	return s, s.copyFrom(file)
}

// copyFrom saves a pipe, which could be read only once.
func (s *source) copyFrom(pipe io.Reader) (err error) {
	if s.file, err = scratchFile(); err != nil {
		return err
	}
	if s.size, err = io.Copy(s.file, pipe); err != nil {
		s.close()
	}
	return err
}

func (s *source) close() { _ = s.file.Close() }

// read visits each row, and gives the names of the columns that it ignored.
// The record is visit's to change, but not to keep.
func (s *source) read(ctx context.Context, progress func(done int64), visit func(*record) error) ([]string, error) {
	raw := bufio.NewReaderSize(&meter{ctx: ctx, reader: io.NewSectionReader(s.file, 0, s.size), progress: progress}, bufferBytes)
	var content io.Reader = raw
	if magic, _ := raw.Peek(len(gzipMagic)); string(magic) == gzipMagic {
		var err error
		if content, err = gzip.NewReader(raw); err != nil {
			return nil, describeReadError(err)
		}
	}
	text := bufio.NewReaderSize(transform.NewReader(content, unicode.BOMOverride(s.encoding.NewDecoder())), bufferBytes)
	start, err := text.Peek(bufferBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, describeReadError(err)
	}
	readRows, err := formatOf(string(start))
	if err != nil {
		return nil, err
	}
	lines := newLineReader(text)
	ignored, err := readRows(lines, visit)
	return ignored, cmp.Or(lines.err(), err)
}

// format reads all rows of one kind of file.
type format func(lines *lineReader, visit func(*record) error) (ignored []string, err error)

// formatOf goes by content, since pipes have no name and exports often the wrong one.
func formatOf(start string) (format, error) {
	start = strings.TrimSpace(start)
	afterBracket, bracket := strings.CutPrefix(start, "[")
	switch {
	case start == "":
		return nil, errors.New("the file is empty")
	case strings.HasPrefix(start, "PK\x03\x04"), strings.HasPrefix(start, "\xd0\xcf\x11\xe0"):
		return nil, errors.New("this is a workbook or a zip archive: save the sheet as CSV UTF-8, or unpack the archive")
	case strings.Contains(start[:min(len(start), 8)], "\x00"):
		return nil, errors.New("this is not UTF-8 text: if it is UTF-16, pass --encoding utf-16le or utf-16be")
	case bracket && strings.HasPrefix(strings.TrimSpace(afterBracket), "{"):
		return nil, errors.New("this is a JSON array: write one object on each line, as jq -c '.[]' does")
	case start[0] == '{':
		return readJSONLines, nil
	}
	return readTable, nil
}

func describeReadError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) {
		return fmt.Errorf("the gzip file is cut short or damaged (%w): get it again", err)
	}
	return err
}

// meter reports how much was read, and stops when its context ends.
type meter struct {
	ctx      context.Context
	reader   io.Reader
	progress func(done int64)
	done     int64
}

func (m *meter) Read(buffer []byte) (int, error) {
	if err := context.Cause(m.ctx); err != nil {
		return 0, err
	}
	n, err := m.reader.Read(buffer)
	m.done += int64(n)
	m.progress(m.done)
	return n, err
}

// lineReader gives lines that end in LF, CRLF or CR, and counts them.
type lineReader struct {
	scanner *bufio.Scanner
	number  int
}

func newLineReader(text io.Reader) *lineReader {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, bufferBytes), maxRowBytes)
	scanner.Split(splitLines)
	return &lineReader{scanner: scanner}
}

func (l *lineReader) next() (string, bool) {
	if l.scanner.Err() != nil || !l.scanner.Scan() {
		return "", false
	}
	l.number++
	return l.scanner.Text(), true
}

func (l *lineReader) err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d MiB: put each row on a line of its own", l.number+1, maxRowBytes>>20)
	}
	return describeReadError(l.scanner.Err())
}

func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, end == len(data)-1 && data[end] == '\r' && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

// scratchFile gives a file without a name, which not even a crash leaves behind.
func scratchFile() (*os.File, error) {
	file, err := os.CreateTemp("", "pricetide-import-")
	if err != nil {
		return nil, fmt.Errorf("%w: set TMPDIR to a folder with free space", err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
