// Package importer loads price history from files and publishes it.
//
// Load reads each file twice: once to learn how it spells dates and amounts,
// and once to check its rows and sort them by item into a temporary file. Only
// that file is published, so what was checked is what is imported.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pricetide/pricetide/internal/importer/rows"
	"github.com/pricetide/pricetide/schemas"
)

// Options says how to read files. The zero value suits files that leave no doubt.
type Options struct {
	// DateOrder is "dmy" or "mdy". If empty, each file must show which it uses.
	DateOrder string
	// Decimal is the decimal mark, "." or ",". If empty, each file must show which it uses.
	Decimal string
	// TimeZone is the IANA name of the zone of times that name none; the default is UTC.
	TimeZone string
	// Encoding is that of files without a byte order mark; the default is UTF-8.
	Encoding string
	// SkipBadRows leaves bad rows out, where otherwise one is enough to refuse all.
	SkipBadRows bool
	// Stdin is the file named "-".
	Stdin io.Reader
	// Progress, if set, hears how far each step has come.
	Progress func(step string, done, total int64)
}

// Import is the checked rows of some files, ready to publish.
type Import struct {
	Report Report

	names    []string
	spool    *spool
	progress func(step string, done, total int64)
}

// Load checks every row of every file and publishes nothing. Bad rows give a
// *BadRowsError, unless they are to be skipped. The caller closes the Import.
func Load(ctx context.Context, paths []string, opts Options) (*Import, error) {
	stated, err := statedDialect(opts)
	if err != nil {
		return nil, err
	}
	sorted, err := newSpool(runBytes)
	if err != nil {
		return nil, err
	}
	im := &Import{spool: sorted, progress: opts.Progress}
	if im.progress == nil {
		im.progress = func(string, int64, int64) {}
	}
	if err := im.load(ctx, paths, opts, stated); err != nil {
		return nil, errors.Join(err, im.Close())
	}
	return im, nil
}

// Close frees the temporary file.
func (im *Import) Close() error { return im.spool.close() }

func (im *Import) load(ctx context.Context, paths []string, opts Options, stated dialect) error {
	for file, path := range paths {
		if path == stdinPath {
			im.names = append(im.names, "standard input")
		} else {
			im.names = append(im.names, path)
		}
		if err := im.loadFile(ctx, file, path, opts, stated); err != nil {
			return fmt.Errorf("%s: %w; nothing was imported", im.names[file], err)
		}
	}
	if err := im.spool.flush(); err != nil {
		return err
	}
	if err := im.compareRows(ctx); err != nil {
		return err
	}
	if bad := im.Report.BadRows; bad.Count > 0 && (!opts.SkipBadRows || im.Report.Rows == 0) {
		return &BadRowsError{BadRows: bad, GoodRows: im.Report.Rows}
	}
	return nil
}

func (im *Import) loadFile(ctx context.Context, file int, path string, opts Options, spelling dialect) error {
	source, err := openSource(path, opts)
	if err != nil {
		return err
	}
	defer source.close()

	_, err = source.read(ctx, im.step("Reading "+im.names[file], source.size), func(r *record) error {
		spelling.learn(r)
		return nil
	})
	if err != nil {
		return err
	}

	now := time.Now()
	ignored, err := source.read(ctx, im.step("Checking "+im.names[file], source.size), func(r *record) error {
		at := place{file: file, line: r.line}
		observation, problem := readRow(r, &spelling, now)
		if problem != nil {
			im.Report.BadRows.add("%s: %v", im.describe(at), problem)
			return nil
		}
		return im.spool.add(row{place: at, Observation: observation})
	})
	if len(ignored) > 0 {
		im.Report.Notes = append(im.Report.Notes, fmt.Sprintf("%s: ignored the columns %.40q", im.names[file], ignored))
	}
	return err
}

func readRow(r *record, spelling *dialect, now time.Time) (*schemas.Observation, *rows.FieldError) {
	r.keepOneKind()
	if problem := cmp.Or(r.problem, checkEncoding(r)); problem != nil {
		return nil, problem
	}
	observedAt, problem := spelling.time(r.fields[rows.ObservedAt])
	if problem != nil {
		return nil, problem
	}
	if observedAt, problem = rows.Past(observedAt, now); problem != nil {
		return nil, problem
	}
	if problem = spelling.normalize(r); problem != nil {
		return nil, problem
	}
	return rows.Read(r.fields, observedAt)
}

func checkEncoding(r *record) *rows.FieldError {
	for column, text := range r.fields {
		if !utf8.ValidString(text) {
			return rows.Column(column).Errorf("%.40q is not UTF-8: %s", strings.TrimSpace(text), encodingAdvice)
		}
	}
	return nil
}

// step gives the function that reports the progress of one step.
func (im *Import) step(name string, total int64) func(done int64) {
	return func(done int64) { im.progress(name, done, total) }
}

func (im *Import) describe(at place) string {
	return fmt.Sprintf("%s:%d", im.names[at.file], at.line)
}
