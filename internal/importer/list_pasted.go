package importer

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/bojanz/currency"
)

const headerAdvice = "add the header url,target_price and put quotes around cells that contain a comma"

// linkPattern finds a word that starts with a scheme, or with a host and a path.
var linkPattern = regexp.MustCompile(`(?i)(?:\b[a-z]+://|\bwww\.|\b[a-z0-9][a-z0-9.-]*\.[a-z]{2,}/)[^\s\x{a0}"<>]*`)

// readPasted reads a line of a list with no header: a link, with an amount and a currency after it if there are any.
func readPasted(row *ListRow, line string, _ *lineReader) error {
	links := linkPattern.FindAllStringIndex(line, 2)
	if len(links) == 0 {
		row.URL = strings.TrimSpace(line)
		return errors.New("there is no link here: paste the whole address, like https://shop.example/product")
	}
	var after []string
	row.URL, after = cutLink(line, links[0][0], links[0][1])
	if len(links) > 1 || strings.Contains(row.URL, ",http") && !strings.Contains(row.URL, "?") {
		return errors.New("there are several links here: put each on a line of its own")
	}
	for _, cell := range after {
		switch {
		case isTarget(cell) && row.Target != "":
			return errors.New("there are several amounts here: " + headerAdvice)
		case isTarget(cell):
			row.Target = cell
		case isCurrency(cell):
			row.Currency = cell
		}
	}
	if allDigits(row.Target) && strings.Contains(row.URL, "?") && row.Target != "" && strings.HasSuffix(line, row.URL+","+row.Target) {
		return errors.New("the number after the comma may be a target or part of the link: put a space before a target, or quotes around the link")
	}
	if row.Target == "" && slices.ContainsFunc(after, looksLikeTarget.MatchString) {
		return errors.New("what follows the link is not an amount above zero: write a decimal such as 19.99")
	}
	return nil
}

// looksLikeTarget matches a cell that has digits and hardly any letters, so is no title.
var looksLikeTarget = regexp.MustCompile(`^\PL*\d\PL*\pL?$`)

// cutLink gives the link that starts at start, and the cells after it. Links hold commas and
// semicolons too, so one splits the line only if the cells could not be more of the link.
func cutLink(line string, start, end int) (link string, after []string) {
	rest := strings.Trim(line[end:], " \u00a0\t\">")
	for _, separator := range listSeparators {
		cells := splitLine(line, separator)
		at := slices.IndexFunc(cells, linkPattern.MatchString)
		if len(cells) < 2 || at < 0 || linkPattern.FindString(cells[at]) != cells[at] {
			continue
		}
		last := cells[len(cells)-1]
		endsInValue := last == "" || isTarget(last) || isCurrency(last)
		if at > 0 || endsInValue || rest != "" && !isTarget(rest) || cells[at] == line[start:end] {
			return cells[at], cells[at+1:]
		}
	}
	return line[start:end], []string{rest}
}

func isCurrency(cell string) bool {
	return currencyOfSymbol[cell] != "" || cell != "" && currency.IsValid(strings.ToUpper(cell))
}

func isTarget(cell string) bool {
	parsed, ok := parseAmount(cell)
	return ok && (parsed.symbol == "" || isCurrency(parsed.symbol) || isSharedSymbol(parsed.symbol))
}

// isSharedSymbol knows the signs of several currencies, which are left to mean the item's own.
func isSharedSymbol(symbol string) bool { return symbol == "$" || symbol == "¥" || symbol == "kr" }
