package extract

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pricetide/pricetide/internal/shop/amount"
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
	for i := 0; i < len(l.runs) && len(found) < maxFigures; i++ {
		taken := nowhere
		if len(found) > 0 {
			taken = found[len(found)-1].last
		}
		if len(l.runs[i].text) <= maxFigureRun && i > taken {
			found = append(found, l.figuresAt(i, currency, taken)...)
		}
	}
	return found
}

// figuresAt finds those that start in one run. Numbers that are not money stay in the words around them.
func (l *layout) figuresAt(position int, currency string, taken int) (found []figure) {
	passed := ""
	for before, number, rest := cutNumber(l.runs[position].text); number != ""; {
		f := figure{text: number, first: position, last: position, before: before}
		before, number, rest = cutNumber(rest)
		if strings.TrimSpace(before) == "€" && len(number) == 2 && !strings.ContainsAny(f.text, ".,") && !strings.Contains(rest, "€") {
			f.text, f.after = f.text+","+number, before // As in "12€99".
			before, number, rest = cutNumber(rest)
		}
		if f.after += before; number == "" {
			l.joinFollowing(&f)
		}
		marksNext := number != "" && isMark(f.after) && strings.TrimRightFunc(f.after, unicode.IsSpace) == f.after
		if marksNext && !endsWithMark(f.before) || !l.complete(&f, currency, taken) {
			passed += f.before + f.text
			continue
		}
		if len(found) > 0 {
			found[len(found)-1].after = passed + f.before
		}
		f.before, passed = passed+f.before, ""
		if f.last == position {
			f.after += number + rest
		}
		found = append(found, f)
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
	mark := cmp.Or(markIn("1 "+text), markIn(text+" 1"))
	return mark != "" && len(text)-len(mark) <= 4
}

func endsWithMark(text string) bool {
	return text != "" && !strings.ContainsFunc(text, unicode.IsDigit) && markIn(lastBytes(text, 16)+" 1") != ""
}

func markIn(text string) string {
	found, _ := amount.Parse(text, "")
	return found.Mark
}

// complete reads a figure's amount, with a mark from the run before it, unless that is taken.
func (l *layout) complete(f *figure, currency string, taken int) bool {
	if f.before == "" && f.first-1 > taken && l.followsMark(f.first) {
		f.first--
		f.before = l.runs[f.first].text + " "
	}
	if country, spaced := strings.CutSuffix(strings.TrimSpace(f.before), " $"); spaced && isMark(lastBytes(country, 2)+"$") && country == strings.ToUpper(country) {
		f.before = country + "$" // As in "US $5".
	}
	alone := strings.Trim(f.before+f.after, " .,-–—:*\u00a0") == ""
	var ok bool
	if f.Amount, ok = amount.Parse(lastBytes(f.before, 16)+f.text+f.after[:min(len(f.after), 16)], currency); !ok || isZero(f.Decimal) {
		return false
	}
	if f.Mark != "" {
		return !isPartOfName(f) && (len(f.Mark) > 1 || f.Mark == "$" || hasCents(f.text) || l.isInPriceBox(f))
	}
	if f.after == "" && f.last+1 < len(l.runs) && l.runs[f.last+1].text == "%" {
		return false
	}
	f.bare = !alone || !l.isInPriceBox(f)
	return !f.bare || hasCents(f.text) || amount.MayBeGrouped(f.text)
}

// isPartOfName knows model numbers such as "RM200X", and "6 ft" or "22 kN", whose letters are also marks.
func isPartOfName(f *figure) bool {
	next, _ := utf8.DecodeRuneInString(f.after)
	return f.Mark == "ft" || f.Mark == "kN" || unicode.Is(unicode.Latin, next) && !strings.HasPrefix(f.after, f.Mark) && unicode.IsLetter(rune(f.Mark[0])) && f.Mark[0] < utf8.RuneSelf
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
