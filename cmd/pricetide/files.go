package main

import (
	"context"
	"fmt"
	"os"

	"golang.org/x/term"

	"github.com/pricetide/pricetide/internal/importer"
)

// fileFlags name files of rows, and say how to read them.
type fileFlags struct {
	Files       []string `arg:"" name:"file" help:"CSV, TSV or JSON Lines, gzipped or not; - is standard input."`
	DateOrder   string   `placeholder:"dmy|mdy" help:"Whether 01/02/2024 has the day or the month first."`
	Decimal     string   `placeholder:"point|comma" help:"The decimal mark, which decides 1.234 and 1,234."`
	TimeZone    string   `default:"UTC" help:"Zone of times that name none, such as Europe/Vienna."`
	Encoding    string   `default:"utf-8" help:"Encoding of files without a byte order mark, such as windows-1252."`
	SkipBadRows bool     `help:"Use the good rows even if some are bad."`
}

// process loads and checks the files, passes their rows to use, and prints a summary that starts with verb.
func (f *fileFlags) process(ctx context.Context, verb string, use func(*importer.Import) error) error {
	var bar stepBar
	defer bar.clear()
	opts := importer.Options{
		DateOrder:   f.DateOrder,
		Decimal:     f.Decimal,
		TimeZone:    f.TimeZone,
		Encoding:    f.Encoding,
		SkipBadRows: f.SkipBadRows,
		Stdin:       os.Stdin,
	}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		opts.Progress = bar.show
	}
	rows, err := importer.Load(ctx, f.Files, opts)
	if err != nil {
		return err
	}
	defer rows.Close()
	bar.clear()

	report := rows.Report
	for _, note := range report.Notes {
		fmt.Fprintln(os.Stderr, note)
	}
	if report.Warnings.Count > 0 {
		fmt.Fprintf(os.Stderr, "Warnings (%d):\n%s\n", report.Warnings.Count, report.Warnings)
	}
	if report.BadRows.Count > 0 {
		fmt.Fprintf(os.Stderr, "Skipped rows (%d):\n%s\n", report.BadRows.Count, report.BadRows)
	}
	if err := use(rows); err != nil {
		return err
	}
	bar.clear()
	fmt.Fprintln(os.Stderr, verb, report.Summary()+".")
	return nil
}
