package importer

import (
	"fmt"
	"strings"
	"time"
)

// maxListed is how many bad rows, and how many warnings, a report lists.
const maxListed = 20

// Report says what the files hold.
type Report struct {
	// Rows and Items count what will be published.
	Rows, Items int64
	// First and Last are the times of the oldest and newest row.
	First, Last time.Time
	BadRows     Findings
	Warnings    Findings
	Notes       []string
}

// count adds a good row to the report.
func (r *Report) count(good row) {
	at := time.UnixMilli(good.GetObservedAtMs()).UTC()
	if r.Rows == 0 || at.Before(r.First) {
		r.First = at
	}
	if at.After(r.Last) {
		r.Last = at
	}
	r.Rows++
}

// Summary returns a phrase such as "3 rows of 1 item, from 2024-03-01 to 2024-03-03".
func (r *Report) Summary() string {
	text := pluralize(r.Rows, "row") + " of " + pluralize(r.Items, "item")
	if r.Rows > 0 {
		text += ", from " + r.First.Format(time.DateOnly) + " to " + r.Last.Format(time.DateOnly)
	}
	if r.BadRows.Count > 0 {
		text += ", without " + pluralize(r.BadRows.Count, "bad row")
	}
	return text
}

func pluralize(count int64, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}

// Findings counts messages about rows, and keeps the first few.
type Findings struct {
	Count  int64
	Listed []string
}

func (f *Findings) add(format string, args ...any) {
	f.Count++
	if len(f.Listed) < maxListed {
		f.Listed = append(f.Listed, fmt.Sprintf(format, args...))
	}
}

// String returns one indented line for each finding.
func (f Findings) String() string {
	text := "  " + strings.Join(f.Listed, "\n  ")
	if more := f.Count - int64(len(f.Listed)); more > 0 {
		text += fmt.Sprintf("\n  and %d more", more)
	}
	return text
}

// BadRowsError is the refusal of an import because of its rows.
type BadRowsError struct {
	BadRows  Findings
	GoodRows int64
}

func (e *BadRowsError) Error() string {
	total := e.BadRows.Count + e.GoodRows
	text := fmt.Sprintf("nothing was imported; bad rows (%d of %d):\n%s", e.BadRows.Count, total, e.BadRows)
	if e.GoodRows > 0 {
		text += "\nCorrect them, or import the others with --skip-bad-rows."
	}
	return text
}
