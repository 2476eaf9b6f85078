package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pricetide/pricetide/internal/amount"
)

const (
	// maxFigureRun is the length in bytes past which a run is prose.
	maxFigureRun = 240
	// maxFigures bounds the amounts read from a page's text.
	maxFigures = 5000
	// maxLabelBytes is the length past which text beside an amount is no label of it.
	maxLabelBytes = 100
	// maxSplitRuns is the size of the largest box over which one amount is taken to be split.
	maxSplitRuns = 12
)

// figure is an amount in the page's text.
type figure struct {
	amount.Amount
	// text is the number as written, once joined.
	text string
	// first and last are the runs that it is spread over, and before and after the words beside it in those.
	first, last   int
	before, after string
	// bare marks a number that nothing shows to be money.
	bare bool
}

// figures finds the amounts in the text. The currency only decides whether "14.750" has decimals.
func (l *layout) figures(currency string) (found []figure) {
	taken := -1
	for i := 0; i < len(l.runs) && len(found) < maxFigures; i++ {
		text := l.runs[i].text
		if len(text) > maxFigureRun || i <= taken {
			continue
		}
		for before, number, rest := cutNumber(text); number != ""; {
			f := figure{text: number, first: i, last: i, before: before}
			before, number, rest = cutNumber(rest)
			f.after = before
			switch {
			case number == "":
				l.joinFollowing(&f)
			case strings.TrimSpace(f.after) == "€" && len(number) == 2 && !strings.ContainsAny(f.text, ".,") && !strings.Contains(rest, "€"):
				f.text += "," + number // As in "12€99".
				before, number, rest = cutNumber(rest)
				f.after += before
			case !isMark(f.before) && isMark(f.after) && strings.TrimRightFunc(f.after, unicode.IsSpace) == f.after:
				continue // The mark is the next number's.
			}
			if l.complete(&f, currency, taken) {
				found, taken = append(found, f), max(taken, f.last)
			}
		}
	}
	return found
}

// cutNumber splits a text around its first number.
func cutNumber(text string) (before, number, after string) {
	start := strings.IndexFunc(text, unicode.IsDigit)
	if start < 0 {
		return text, "", ""
	}
	rest := strings.TrimLeftFunc(text[start:], unicode.IsDigit)
	for groupable := digitsOpening(text[start:]) <= 3; ; {
		next := strings.TrimLeftFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(".,'’٫٬，．", r) })
		gap, digits := rest[:len(rest)-len(next)], digitsOpening(next)
		switch separator := strings.TrimSpace(gap); {
		case digits > 0 && separator == gap && utf8.RuneCountInString(gap) == 1:
			groupable = false
		case digits == 3 && groupable && separator == "", digits == 2 && (separator == "." || separator == ","):
		default:
			return text[:start], text[start : len(text)-len(rest)], rest
		}
		rest = strings.TrimLeftFunc(next, unicode.IsDigit)
	}
}

func digitsOpening(text string) int {
	return utf8.RuneCountInString(text[:len(text)-len(strings.TrimLeftFunc(text, unicode.IsDigit))])
}

// isMark reports whether a text is a currency's mark and little else.
func isMark(text string) bool {
	if text = strings.TrimSpace(text); text == "" || len(text) > 14 || strings.ContainsFunc(text, unicode.IsDigit) {
		return false
	}
	found, _ := amount.Parse("1 "+text, "")
	if found.Mark == "" {
		found, _ = amount.Parse(text+" 1", "")
	}
	return found.Mark != "" && len(text)-len(found.Mark) <= 4
}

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

func (l *layout) setsCentsApart(f *figure, rest string) bool {
	return (rest == "" || isMark(rest)) && l.shared(f.first, f.last+1).size() <= maxSplitRuns &&
		l.cuesOf(l.runs[f.last+1].box).has(cueStruck) == l.cuesOf(l.runs[f.first].box).has(cueStruck)
}

func (l *layout) isMarkedBefore(f *figure) bool {
	return isMark(f.before) || f.before == "" && l.adjoins(f.first-1) && isMark(l.runs[f.first-1].text)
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

// complete reads a figure's amount, with a mark from the run before it, unless that is taken.
func (l *layout) complete(f *figure, currency string, taken int) bool {
	if f.before == "" && f.first-1 > taken && l.adjoins(f.first-1) && isMark(l.runs[f.first-1].text) {
		f.first--
		f.before = l.runs[f.first].text + " "
	}
	alone := strings.Trim(f.before+f.after, " .,-–—:*\u00a0") == ""
	var ok bool
	if f.Amount, ok = amount.Parse(lastBytes(f.before, 16)+f.text+f.after[:min(len(f.after), 16)], currency); !ok || isZero(f.Decimal) {
		return false
	}
	if f.Mark != "" {
		return !isPartOfName(f)
	}
	f.bare = !alone || !l.isInPriceBox(f)
	return !f.bare || hasCents(f.text) || amount.MayBeGrouped(f.text)
}

// isPartOfName knows model numbers such as "R50" and "RM200X", and "6 ft", whose letters are also marks.
func isPartOfName(f *figure) bool {
	next, _ := utf8.DecodeRuneInString(f.after)
	return f.Mark == "ft" || unicode.Is(unicode.Latin, next) && !strings.HasPrefix(f.after, f.Mark) && unicode.IsLetter(rune(f.Mark[0])) && f.Mark[0] < utf8.RuneSelf
}

func (l *layout) isInPriceBox(f *figure) bool {
	for b := l.runs[f.first].box; b != nil && b.size() <= f.last-f.first+3; b = b.parent {
		if l.cuesOf(b).has(cuePrice) {
			return true
		}
	}
	return false
}

func lastBytes(text string, count int) string { return text[max(len(text)-count, 0):] }
