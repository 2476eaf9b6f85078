package importer

import (
	"bufio"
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

	"github.com/pricetide/pricetide/internal/base/table"
)

const (
	stdinPath   = "-"
	bufferBytes = 64 << 10
	maxRowBytes = 1 << 20
)

// The first bytes of some kinds of file.
const (
	gzipMagic = "\x1f\x8b"
	zipMagic  = "PK\x03\x04"
	xlsMagic  = "\xd0\xcf\x11\xe0"
	// utf16ProbeBytes is how much of a file is searched for the zero bytes of UTF-16, to name that as the fault.
	utf16ProbeBytes = 8
)

// source is a file that can be read more than once.
type source struct {
	file     *os.File
	size     int64
	encoding encoding.Encoding
}

func openSource(path string, opts Options) (*source, error) {
	textEncoding, err := encodingNamed(opts.Encoding)
	if err != nil {
		return nil, err
	}
	if path == stdinPath {
		return sourceFromPipe(opts.Stdin, textEncoding)
	}
	file, err := os.Open(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, failure.Err // The caller names the path.
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		return &source{file: file, size: info.Size(), encoding: textEncoding}, nil
	}
	defer file.Close()
	if err == nil && info.IsDir() {
		return nil, errors.New("this is a folder: name the files in it")
	}
	return sourceFromPipe(file, textEncoding)
}

func encodingNamed(name string) (encoding.Encoding, error) {
	named, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil {
		const advice = "use a name such as windows-1252, utf-16le or shift_jis"
		return nil, fmt.Errorf("--encoding %q is not known: %s", name, advice)
	}
	if named == unicode.UTF8 {
		// The UTF-8 decoder would replace invalid bytes. Left in place, they are refused with their line.
		return encoding.Nop, nil
	}
	return named, nil
}

// sourceFromPipe copies a pipe to a temporary file, since a pipe can be read only once.
func sourceFromPipe(pipe io.Reader, textEncoding encoding.Encoding) (*source, error) {
	file, err := createTempFile()
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(file, pipe)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &source{file: file, size: size, encoding: textEncoding}, nil
}

func (s *source) close() { _ = s.file.Close() }

// recordVisitor is called for each row of a file. It may change the record, but must not keep it.
type recordVisitor func(*record) error

// read visits each row, and returns the names of the columns that it ignored.
func (s *source) read(ctx context.Context, progress func(done int64), visit recordVisitor) ([]string, error) {
	content, err := gunzipIfNeeded(&progressReader{
		ctx:      ctx,
		reader:   io.NewSectionReader(s.file, 0, s.size),
		progress: progress,
	})
	if err != nil {
		return nil, describeReadError(err)
	}
	decoded := transform.NewReader(content, unicode.BOMOverride(s.encoding.NewDecoder()))
	text := bufio.NewReaderSize(decoded, bufferBytes)
	start, err := text.Peek(bufferBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, describeReadError(err)
	}
	readRecords, err := formatOf(string(start))
	if err != nil {
		return nil, err
	}
	lines := table.NewLines(text, table.Options{MaxRowBytes: maxRowBytes})
	ignored, err := readRecords(lines, visit)
	return ignored, cmp.Or(describeReadError(lines.Err()), err)
}

func gunzipIfNeeded(content io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(content, bufferBytes)
	if magic, _ := buffered.Peek(len(gzipMagic)); string(magic) == gzipMagic {
		return gzip.NewReader(buffered)
	}
	return buffered, nil
}

// format reads all rows of one kind of file, and returns the names of the columns that it ignored.
type format func(lines *table.Lines, visit recordVisitor) (ignored []string, err error)

// formatOf chooses the format by how a file starts, since pipes have no name and exports often have the wrong one.
func formatOf(start string) (format, error) {
	start = strings.TrimSpace(start)
	afterBracket, hasBracket := strings.CutPrefix(start, "[")
	switch {
	case start == "":
		return nil, errors.New("the file is empty")
	case strings.HasPrefix(start, zipMagic), strings.HasPrefix(start, xlsMagic):
		const advice = "save the sheet as CSV UTF-8, or unpack the archive"
		return nil, errors.New("this is a workbook or a zip archive: " + advice)
	case strings.Contains(start[:min(len(start), utf16ProbeBytes)], "\x00"):
		return nil, errors.New("this is not UTF-8 text: if it is UTF-16, pass --encoding utf-16le or utf-16be")
	case hasBracket && strings.HasPrefix(strings.TrimSpace(afterBracket), "{"):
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

// progressReader reports how many bytes were read, and stops when its context ends.
type progressReader struct {
	ctx      context.Context
	reader   io.Reader
	progress func(done int64)
	done     int64
}

func (p *progressReader) Read(buffer []byte) (int, error) {
	if err := context.Cause(p.ctx); err != nil {
		return 0, err
	}
	n, err := p.reader.Read(buffer)
	p.done += int64(n)
	p.progress(p.done)
	return n, err
}

// createTempFile returns a file that is already unlinked, so that not even a crash leaves it behind.
func createTempFile() (*os.File, error) {
	file, err := os.CreateTemp("", "pricetide-import-")
	if err != nil {
		return nil, fmt.Errorf("%w: set TMPDIR to a folder with free space", err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
