package extract

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// adjoins reports whether the run after a position could continue the amount at it.
func (l *layout) adjoins(position int) bool {
	if position < 0 || position+1 >= len(l.runs) {
		return false
	}
	a, b := l.runs[position], l.runs[position+1]
	return len(a.text) <= maxLabelBytes && len(b.text) <= maxLabelBytes &&
		(a.line == b.line || b.line-a.line <= 3 && l.shared(position, position+1).size() <= maxSplitRuns/2)
}

// joinFollowing takes in the thousands, cents and mark that follow a number in elements of their own.
func (l *layout) joinFollowing(f *figure) {
	for f.last-f.first < maxSplitRuns && l.adjoins(f.last) {
		next := l.runs[f.last+1].text
		lead, number, rest := cutNumber(next)
		tail := strings.TrimSpace(f.after)
		separator, digits := tail+strings.TrimSpace(lead), digitsOpening(number)
		pointed, whole := separator == "." || separator == ",", !hasCents(f.text)
		switch {
		case strings.HasPrefix(strings.TrimSpace(rest), "%"):
			return
		case number == "" && tail == "" && (pointed || isMark(next) && !l.opensNext(f)):
			f.after = " " + next
		case number == "" && strings.Trim(tail+next, ".,-–") == "", number == "" && tail != "" && strings.Trim(tail, ".,-–") == "" && isMark(next):
			f.after = tail + next // As in "249,- Kč".
		case tail == "" && !isMark(lead) && l.sameLine(f.last) && lead != "" && markIn("1 "+lead) != "" && !l.isMarkedBefore(f):
			f.after, f.last = " "+next, f.last+1
			return
		case whole && digits == 3 && separator == "" && digitsOpening(f.text) <= 3 && l.sameLine(f.last) && l.isInPriceBox(f) && !l.isStruckApart(f):
			f.text, f.after = f.text+" "+number, rest
		case whole && pointed && digits > 0 && digits <= 3:
			f.text, f.after = f.text+separator+number, rest
		case whole && len(number) == 2 && lead == "" && (tail == "" || tail == "€") && l.setsCentsApart(f, rest),
			whole && len(number) == 2 && tail == "" && separator == "€" && rest == "" && !l.isMarkedBefore(f) && l.setsCentsApart(f, rest):
			f.text, f.after = f.text+centsPoint(f.text)+number, separator+rest
		default:
			return
		}
		f.last++
	}
}

func (l *layout) sameLine(position int) bool { return l.runs[position].line == l.runs[position+1].line }

// setsCentsApart tells two digits of cents from a count that happens to follow, as in "$20" "12" "reviews".
func (l *layout) setsCentsApart(f *figure, rest string) bool {
	cents := f.last + 1
	both := l.shared(f.first, cents)
	if rest != "" && !isMark(rest) || both.size() > maxSplitRuns || l.isStruckApart(f) {
		return false
	}
	endsBox := both.end == cents+1 || isMark(l.runs[cents+1].text)
	return l.cuesOf(l.runs[cents].box).has(cueCents) || l.cuesOf(both).has(cuePrice) || endsBox && l.sameLine(f.last)
}

func (l *layout) isStruckApart(f *figure) bool {
	return l.cuesOf(l.runs[f.last+1].box).has(cueStruck) != l.cuesOf(l.runs[f.first].box).has(cueStruck) &&
		!l.runs[f.first].box.holds(f.last+1)
}

func (l *layout) isMarkedBefore(f *figure) bool {
	return endsWithMark(f.before) || f.before == "" && l.followsMark(f.first)
}

func (l *layout) followsMark(position int) bool {
	if !l.adjoins(position - 1) {
		return false
	}
	before := l.runs[position-1].text
	return isMark(before) || l.sameLine(position-1) && endsWithMark(before)
}

// opensNext reports whether the mark after a figure belongs to the number that follows it.
func (l *layout) opensNext(f *figure) bool {
	mark := f.last + 1
	if !l.adjoins(mark) || digitsOpening(l.runs[mark+1].text) == 0 {
		return false
	}
	return l.isMarkedBefore(f) || l.shared(mark, mark+1).size() < l.shared(f.last, mark).size() && len(l.runs[mark+1].text) != 2
}

func hasCents(number string) bool {
	point := strings.LastIndexAny(number, ".,")
	return point >= 0 && len(number)-point <= 3
}

func centsPoint(whole string) string {
	if strings.Contains(whole, ".") {
		return ","
	}
	return "."
}

var raisedCents = regexp.MustCompile(`(\d[\d.,]*\d|\d)[.,]?([⁰¹²³⁴-⁹]{2})`)

func isRaised(r rune) bool { return r >= '²' && unicode.Is(unicode.No, r) }

// withLoweredCents writes "24⁹⁹" as "24.99".
func withLoweredCents(text string) string {
	return raisedCents.ReplaceAllStringFunc(text, func(number string) string {
		parts := raisedCents.FindStringSubmatch(number)
		return parts[1] + centsPoint(parts[1]) + norm.NFKC.String(parts[2])
	})
}
