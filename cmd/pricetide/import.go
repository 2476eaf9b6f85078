package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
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

type importCommand struct {
	stackFlags
	fileFlags
	DryRun   bool          `help:"Check the files and print their rows as JSON Lines. Needs no running stack."`
	Patience time.Duration `default:"1m" help:"How long to wait for a broker or stage that makes no progress."`
}

func (c *importCommand) Run(ctx context.Context) error {
	if c.DryRun {
		return c.process(ctx, "Would import", func(history *importer.Import) error { return history.Print(ctx, os.Stdout) })
	}
	// Connecting first spares a long read when no stack runs.
	_, p, disconnect, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer disconnect()
	return c.process(ctx, "Imported", func(history *importer.Import) error { return history.Publish(ctx, p, c.Patience) })
}

// process checks the files, hands their rows to deliver, and tells the user what came of it.
func (c *fileFlags) process(ctx context.Context, outcome string, deliver func(*importer.Import) error) error {
	var bar stepBar
	defer bar.clear()
	opts := importer.Options{
		DateOrder: c.DateOrder, Decimal: c.Decimal, TimeZone: c.TimeZone, Encoding: c.Encoding,
		SkipBadRows: c.SkipBadRows, Stdin: os.Stdin,
	}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		opts.Progress = bar.show
	}
	history, err := importer.Load(ctx, c.Files, opts)
	if err != nil {
		return err
	}
	defer history.Close()
	bar.clear()

	report := history.Report
	for _, note := range report.Notes {
		fmt.Fprintln(os.Stderr, note)
	}
	if report.Warnings.Count > 0 {
		fmt.Fprintf(os.Stderr, "Warnings (%d):\n%s\n", report.Warnings.Count, report.Warnings)
	}
	if report.BadRows.Count > 0 {
		fmt.Fprintf(os.Stderr, "Skipped rows (%d):\n%s\n", report.BadRows.Count, report.BadRows)
	}
	if err := deliver(history); err != nil {
		return err
	}
	bar.clear()
	fmt.Fprintln(os.Stderr, outcome, report.Summary()+".")
	return nil
}

// stepBar shows one progress bar at a time.
type stepBar struct {
	step string
	bar  *progressbar.ProgressBar
}

func (s *stepBar) show(step string, done, total int64) {
	if s.bar == nil || step != s.step {
		s.clear()
		s.step, s.bar = step, progressbar.NewOptions64(max(total, 1),
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription(step),
			progressbar.OptionSetWidth(20),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionClearOnFinish())
	}
	_ = s.bar.Set64(done) // A bar that cannot be drawn is no reason to stop.
}

func (s *stepBar) clear() {
	if s.bar != nil {
		_ = s.bar.Finish()
		s.bar = nil
	}
}
