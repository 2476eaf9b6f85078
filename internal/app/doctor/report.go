package doctor

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/pricetide/pricetide/internal/config"
)

// maxCauseLength is in characters. ClickHouse's errors can run to pages.
const maxCauseLength = 300

// Status is how serious a finding is.
type Status string

// The statuses.
const (
	OK Status = "ok"
	// Skipped means that the thing is not set up, or cannot be tried until another fault is mended.
	Skipped Status = "skipped"
	// Warning means that things work, and need attention.
	Warning Status = "warning"
	Fault   Status = "FAULT"
)

// Finding is one result of a check.
type Finding struct {
	Check   string
	Status  Status
	Summary string
	// Cause is the text of an error, which may come from a server.
	Cause string
	// Advice says what to do about a warning or a fault.
	Advice string
}

func ok(summary string) Finding { return Finding{Status: OK, Summary: summary} }

func skipped(summary string) Finding { return Finding{Status: Skipped, Summary: summary} }

func warning(summary string, cause error, advice string) Finding {
	finding := fault(summary, cause, advice)
	finding.Status = Warning
	return finding
}

func fault(summary string, cause error, advice string) Finding {
	finding := Finding{Status: Fault, Summary: summary, Advice: advice}
	if cause != nil {
		finding.Cause = cause.Error()
	}
	return finding
}

// Report is the findings of all checks.
type Report []Finding

// Faults counts the findings that are faults.
func (r Report) Faults() int {
	count := 0
	for _, finding := range r {
		if finding.Status == Fault {
			count++
		}
	}
	return count
}

// String gives a line for each finding, and under it a line of advice if it has any.
func (r Report) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, finding := range r {
		what := finding.Summary
		if finding.Cause != "" {
			what += ": " + finding.Cause
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", finding.Status, finding.Check, what)
		if finding.Advice != "" {
			fmt.Fprintf(table, "\t\t-> %s\n", finding.Advice)
		}
	}
	_ = table.Flush() // A strings.Builder never fails.
	return text.String()
}

// redact makes each cause one short line without secrets, since a server may quote what it was sent.
func (r Report) redact(secrets []config.Secret) {
	// The longest go first: if one secret is a prefix of another, the rest of the longer one would be left showing.
	slices.SortFunc(secrets, func(x, y config.Secret) int { return cmp.Compare(len(y), len(x)) })
	var pairs []string
	for _, secret := range secrets {
		pairs = append(pairs, secret.Reveal(), "[secret]", url.QueryEscape(secret.Reveal()), "[secret]")
	}
	hide := strings.NewReplacer(pairs...)
	isGap := func(c rune) bool { return c == ' ' || !unicode.IsPrint(c) }
	for i := range r {
		words := strings.FieldsFunc(hide.Replace(r[i].Cause), isGap)
		r[i].Cause = fmt.Sprintf("%.*s", maxCauseLength, strings.Join(words, " "))
	}
}
