package importer

import (
	"errors"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/pricetide/pricetide/internal/base/table"
)

var (
	// linkPattern finds a word that starts with a scheme, or with a host and a path.
	linkPattern = regexp.MustCompile(`(?i)(?:\b[a-z]+://|\bwww\.|\b[a-z0-9][a-z0-9.-]*\.[a-z]{2,}/)[^\s\x{a0}"<>]*`)
	// mostlyDigits matches a cell that has digits and hardly any letters, so is meant as a target and not as a title.
	mostlyDigits = regexp.MustCompile(`^\PL*\d\PL*\pL?$`)
)

// The problems of a pasted line.
var (
	errNoLink         = errors.New("there is no link here: paste the whole address, like https://shop.example/product")
	errSeveralLinks   = errors.New("there are several links here: put each on a line of its own")
	errSeveralAmounts = errors.New("there are several amounts here: " +
		"add the header url,target_price and put quotes around cells that contain a comma")
	errTargetOrQuery = errors.New("the number after the comma may be a target or part of the link: " +
		"put a space before a target, or quotes around the link")
	errNotATarget = errors.New("what follows the link is not an amount above zero: write a decimal such as 19.99")
)

// pastedRows yields the rows of a watch list that has no header.
func pastedRows(lines *table.Lines) iter.Seq2[ListRow, error] {
	return func(yield func(ListRow, error) bool) {
		for line, ok := lines.Next(); ok; line, ok = lines.Next() {
			if isOnlyPunctuation(line) {
				continue
			}
			row := ListRow{Line: lines.Number()}
			row.Problem = row.readPasted(line)
			if !yield(row, nil) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			yield(ListRow{}, err)
		}
	}
}

// readPasted fills the row from a line that holds a link, and after it perhaps a target and a currency.
func (r *ListRow) readPasted(line string) error {
	links := linkPattern.FindAllStringIndex(line, 2)
	if len(links) == 0 {
		r.URL = strings.TrimSpace(line)
		return errNoLink
	}
	link, after := cutLink(line, links[0][0], links[0][1])
	r.URL = link
	hasQuery := strings.Contains(link, "?")
	if len(links) > 1 || strings.Contains(link, ",http") && !hasQuery {
		return errSeveralLinks
	}
	for _, cell := range after {
		switch {
		case isTarget(cell) && r.Target != "":
			return errSeveralAmounts
		case isTarget(cell):
			r.Target = cell
		case isCurrency(cell):
			r.Currency = cell
		}
	}
	// In "?ids=1,2" the 2 could be either.
	isWholeNumber := r.Target != "" && strings.Trim(r.Target, digits) == ""
	if isWholeNumber && hasQuery && strings.HasSuffix(line, link+","+r.Target) {
		return errTargetOrQuery
	}
	if r.Target == "" && slices.ContainsFunc(after, mostlyDigits.MatchString) {
		return errNotATarget
	}
	return nil
}

// cutLink returns the link that linkPattern found at line[start:end], and the cells after it. Links contain commas and
// semicolons too, so a separator splits the line only if the cells that follow could not be more of the link.
func cutLink(line string, start, end int) (link string, after []string) {
	rest := strings.Trim(line[end:], " \u00a0\t\">")
	for _, separator := range table.Separators {
		cells := table.SplitLine(line, separator)
		at := slices.IndexFunc(cells, linkPattern.MatchString)
		if len(cells) < 2 || at < 0 || linkPattern.FindString(cells[at]) != cells[at] {
			continue
		}
		last := cells[len(cells)-1]
		hasCellBefore := at > 0
		endsInValue := last == "" || isTarget(last) || isCurrency(last)
		continuesAfterSpace := rest != "" && !isTarget(rest)
		keepsWholeLink := cells[at] == line[start:end]
		if hasCellBefore || endsInValue || continuesAfterSpace || keepsWholeLink {
			return cells[at], cells[at+1:]
		}
	}
	return line[start:end], []string{rest}
}
