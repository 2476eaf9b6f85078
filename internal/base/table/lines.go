package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

const initialBufferBytes = 64 << 10

// Options describe one kind of file.
type Options struct {
	// MaxRowBytes bounds a line, and a row that spans several lines. It must be set, to a whole number of MiB.
	MaxRowBytes int
	// KeepCR makes a carriage return without a line feed part of the text. By default it ends a line.
	KeepCR bool
	// LazyQuotes is the option of [csv.Reader]: no quote is an error, but a stray one can join several
	// rows into one. The caller must therefore check [Row.MayBeJoined].
	LazyQuotes bool
}

// Lines reads text line by line, and counts the lines.
type Lines struct {
	scanner *bufio.Scanner
	opts    Options
	number  int
}

// NewLines reads text that is already decoded.
func NewLines(text io.Reader, opts Options) *Lines {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, initialBufferBytes), opts.MaxRowBytes)
	if !opts.KeepCR {
		scanner.Split(splitAtAnyLineEnding)
	}
	return &Lines{scanner: scanner, opts: opts}
}

// Next returns the next line without its ending. It returns false at the end of the text, and after an error.
func (l *Lines) Next() (string, bool) {
	if l.scanner.Err() != nil || !l.scanner.Scan() {
		return "", false
	}
	l.number++
	return l.scanner.Text(), true
}

// Number is the number of the line that Next returned last, counted from 1.
func (l *Lines) Number() int { return l.number }

// Err returns the error that stopped Next, or nil if the text simply ended.
func (l *Lines) Err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		mebibytes := l.opts.MaxRowBytes >> 20
		return fmt.Errorf("line %d is longer than %d MiB: put each row on a line of its own", l.number+1, mebibytes)
	}
	return l.scanner.Err()
}

// splitAtAnyLineEnding is a [bufio.SplitFunc] for lines that end in LF, CRLF or CR.
func splitAtAnyLineEnding(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0:
		return 0, nil, nil
	case end == len(data)-1 && data[end] == '\r' && !atEOF:
		return 0, nil, nil // An LF may follow.
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + len("\r\n"), data[:end], nil
	}
	return end + 1, data[:end], nil
}
