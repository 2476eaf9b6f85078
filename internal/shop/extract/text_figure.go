package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pricetide/pricetide/internal/shop/amount"
)

// maxFigures bounds the amounts read from a page's text.
const maxFigures = 5000

// figure is a number in the page's text that may be money.
type figure struct {
	amount.Amount
	// text is the number as written, with its parts joined.
	text string
	// first and last are the runs that the figure is spread over.
	first, last int
	// before and after are the words beside the number in those runs.
	before, after string
	// bare marks a number that nothing shows to be money.
	bare bool
}

// size counts the runs that the figure is spread over.
func (f *figure) size() int { return f.last - f.first + 1 }

// figures finds the amounts in the text. The currency only decides whether "14.750" has decimals.
func (l *layout) figures(currency string) (found []figure) {
	for i := 0; i < len(l.runs) && len(found) < maxFigures; i++ {
		if amount.HasGarbledNumber(l.runs[i].text) {
			return nil // It may be the price, and then any other amount would be a wrong one.
		}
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

// figuresAt finds the figures that start in one run. Numbers that are not money become part of the words around
// them. Taken is the last run that an earlier figure has used.
func (l *layout) figuresAt(position int, currency string, taken int) (found []figure) {
	skipped := ""
	for before, number, rest := cutNumber(l.runs[position].text); number != ""; {
		f := figure{text: number, first: position, last: position, before: before}
		before, number, rest = cutNumber(rest) // From here on, these describe the next number.

		isEuroCents := strings.TrimSpace(before) == "€" && len(number) == centsDigits
		if isEuroCents && !strings.ContainsAny(f.text, ".,") && !strings.Contains(rest, "€") {
			f.text += "," + number // As in "12€99".
			f.after = before
			before, number, rest = cutNumber(rest)
		}
		f.after += before
		if number == "" {
			l.joinFollowing(&f)
		}
		marksNext := number != "" && isMark(f.after) && strings.TrimRightFunc(f.after, unicode.IsSpace) == f.after
		if marksNext && !endsWithMark(f.before) || !l.parseAmount(&f, currency, taken) {
			skipped += f.before + f.text
			continue
		}

		f.before = skipped + f.before
		skipped = ""
		if len(found) > 0 {
			found[len(found)-1].after = f.before
		}
		if f.last == position {
			f.after += number + rest
		}
		found = append(found, f)
	}
	return found
}

// parseAmount sets a figure's Amount, and reports whether the figure may be money.
func (l *layout) parseAmount(f *figure, currency string, taken int) bool {
	l.joinLeadingMark(f, taken)
	text := lastBytes(f.before, markWindowBytes) + f.text + firstBytes(f.after, markWindowBytes)
	parsed, ok := amount.Parse(text, currency)
	if !ok || isZero(parsed.Decimal) {
		return false
	}
	f.Amount = parsed
	if f.Symbol != "" {
		isOneLetter := len(f.Symbol) == 1 && f.Symbol != "$"
		return !isPartOfName(f) && (!isOneLetter || hasCents(f.text) || l.isInPriceBox(f))
	}
	if f.after == "" && f.last+1 < len(l.runs) && l.runs[f.last+1].text == "%" {
		return false
	}
	isAlone := strings.Trim(f.before+f.after, " .,-–—:*\u00a0") == ""
	f.bare = !isAlone || !l.isInPriceBox(f)
	return !f.bare || hasCents(f.text) || amount.MayBeGrouped(f.text)
}

// isPartOfName reports whether what looks like a currency mark is a unit, as in "6 ft" and "22 kN", or part of a
// model number such as "RM200X".
func isPartOfName(f *figure) bool {
	if f.Symbol == "ft" || f.Symbol == "kN" {
		return true
	}
	next, _ := utf8.DecodeRuneInString(f.after)
	startsWithLetter := f.Symbol[0] < utf8.RuneSelf && unicode.IsLetter(rune(f.Symbol[0]))
	return startsWithLetter && unicode.Is(unicode.Latin, next) && !strings.HasPrefix(f.after, f.Symbol)
}

// isInPriceBox reports whether a small element around a figure is named as a price.
func (l *layout) isInPriceBox(f *figure) bool {
	for b := l.runs[f.first].box; b != nil && b.size() <= f.size()+maxPriceBoxExtra; b = b.parent {
		if l.cuesOf(b).has(cuePrice) {
			return true
		}
	}
	return false
}
