// Package importer reads the files that users bring: price history, which it also publishes, and watch lists.
//
// [Load] reads each history file twice: once to learn how it spells dates and amounts, and once to check its rows and
// sort them by item into a temporary file. Only that file is published, so what was checked is what is imported.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

// Options says how to read files. The zero value suits files with no ambiguous dates or amounts.
type Options struct {
	// DateOrder is "dmy" or "mdy". If empty, each file must show which it uses.
	DateOrder string
	// Decimal is the decimal mark, "." or ",". If empty, each file must show which it uses.
	Decimal string
	// TimeZone is the IANA name of the zone of times that name none; the default is UTC.
	TimeZone string
	// Encoding is the encoding of files without a byte order mark; the default is UTF-8.
	Encoding string
	// SkipBadRows leaves bad rows out. Without it, one bad row refuses the whole import.
	SkipBadRows bool
	// Stdin is the file named "-".
	Stdin io.Reader
	// Progress, if set, is called as each step advances.
	Progress func(step string, done, total int64)
}

// Import is the checked rows of some files, ready to publish.
type Import struct {
	Report Report

	// fileNames name the files in messages.
	fileNames []string
	sorted    *sortedRows
	progress  func(step string, done, total int64)
}

// Load checks every row of every file and publishes nothing. Bad rows give a
// *BadRowsError, unless they are to be skipped. The caller closes the Import.
func Load(ctx context.Context, paths []string, opts Options) (*Import, error) {
	stated, err := statedDialect(opts)
	if err != nil {
		return nil, err
	}
	im := &Import{fileNames: displayNames(paths), progress: opts.Progress}
	if im.progress == nil {
		im.progress = func(string, int64, int64) {}
	}
	im.sorted, err = sortRows(ctx, sortChunkRows, func(add func(row) error) error {
		for index, path := range paths {
			file := inputFile{index: index, path: path, dialect: stated}
			if err := im.readFile(ctx, file, opts, add); err != nil {
				return fmt.Errorf("%s: %w; nothing was imported", im.fileNames[index], err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := im.compareRows(ctx); err != nil {
		return nil, errors.Join(err, im.Close())
	}
	if bad := im.Report.BadRows; bad.Count > 0 && (!opts.SkipBadRows || im.Report.Rows == 0) {
		return nil, errors.Join(&BadRowsError{BadRows: bad, GoodRows: im.Report.Rows}, im.Close())
	}
	return im, nil
}

// Close frees the temporary file.
func (im *Import) Close() error { return im.sorted.close() }

func displayNames(paths []string) []string {
	names := slices.Clone(paths)
	for i, path := range paths {
		if path == stdinPath {
			names[i] = "standard input"
		}
	}
	return names
}

// inputFile is one of the files of an import.
type inputFile struct {
	index int
	path  string
	// dialect starts as what the options state, and is completed from the file's own rows.
	dialect dialect
}

// readFile passes a file's good rows to add, and lists its bad rows in the report.
func (im *Import) readFile(ctx context.Context, file inputFile, opts Options, add func(row) error) error {
	source, err := openSource(file.path, opts)
	if err != nil {
		return err
	}
	defer source.close()
	name := im.fileNames[file.index]

	_, err = source.read(ctx, im.step("Reading "+name, source.size), func(r *record) error {
		file.dialect.learn(r)
		return nil
	})
	if err != nil {
		return err
	}

	now := time.Now()
	ignored, err := source.read(ctx, im.step("Checking "+name, source.size), func(r *record) error {
		at := position{file: file.index, line: r.line}
		observation, problem := r.observation(&file.dialect, now)
		if problem != nil {
			im.Report.BadRows.add("%s: %v", im.describe(at), problem)
			return nil
		}
		return add(row{position: at, Observation: observation})
	})
	if len(ignored) > 0 {
		im.Report.Notes = append(im.Report.Notes, fmt.Sprintf("%s: ignored the columns %.40q", name, ignored))
	}
	return err
}

// step returns the function that reports the progress of one step.
func (im *Import) step(name string, total int64) func(done int64) {
	return func(done int64) { im.progress(name, done, total) }
}

// describe returns a position as "prices.csv:17".
func (im *Import) describe(at position) string {
	return fmt.Sprintf("%s:%d", im.fileNames[at.file], at.line)
}
