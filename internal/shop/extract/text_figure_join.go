package extract

import (
	"strings"
)

// Shops split one amount over several elements, as in <b>€</b><b>24</b><sup>99</sup>. This file joins the parts.

// adjoins reports whether the run after a position could continue an amount at that position.
func (l *layout) adjoins(position int) bool {
	if position < 0 || position+1 >= len(l.runs) {
		return false
	}
	a, b := l.runs[position], l.runs[position+1]
	switch {
	case len(a.text) > maxLabelBytes || len(b.text) > maxLabelBytes:
		return false
	case a.line == b.line:
		return true
	}
	return b.line-a.line <= maxSplitLines && l.commonBox(position, position+1).size() <= maxSplitLineRuns
}

// joinLeadingMark extends a figure over a currency mark in the run before it, unless that run is taken.
func (l *layout) joinLeadingMark(f *figure, taken int) {
	if f.before == "" && f.first-1 > taken && l.followsMark(f.first) {
		f.first--
		f.before = l.runs[f.first].text + " "
	}
	country, isSpaced := strings.CutSuffix(strings.TrimSpace(f.before), " $")
	if isSpaced && isMark(lastBytes(country, len("US"))+"$") && country == strings.ToUpper(country) {
		f.before = country + "$" // As in "US $5".
	}
}

// joinFollowing extends a figure over the thousands, cents and mark that follow it in elements of their own.
func (l *layout) joinFollowing(f *figure) {
	for f.size() <= maxSplitRuns && l.adjoins(f.last) {
		next := l.runs[f.last+1].text
		lead, number, rest := cutNumber(next)
		tail := strings.TrimSpace(f.after)
		separator := tail + strings.TrimSpace(lead)
		digits := leadingDigits(number)
		isWhole := !hasCents(f.text)
		switch {
		case strings.HasPrefix(strings.TrimSpace(rest), "%"):
			return
		case number == "" && tail == "" && (isPoint(separator) || isMark(next) && !l.markBelongsToNext(f)):
			f.after = " " + next
		case number == "" && isDashForCents(tail+next),
			number == "" && tail != "" && isDashForCents(tail) && isMark(next):
			f.after = tail + next
		case tail == "" && l.isFollowedByMarkAndWords(f, lead):
			f.after = " " + next
			f.last++
			return
		case isWhole && digits == groupDigits && separator == "" && l.mayTakeThousands(f):
			f.text += " " + number
			f.after = rest
		case isWhole && isPoint(separator) && digits > 0 && digits <= groupDigits:
			f.text += separator + number
			f.after = rest
		case isWhole && len(number) == centsDigits && l.mayTakeCents(f, lead, rest) && l.isFollowedByCents(f, rest):
			f.text += centsPoint(f.text) + number
			f.after = separator + rest
		default:
			return
		}
		f.last++
	}
}

// isDashForCents reports whether a text is only what stands for "no cents", as in "249,- Kč".
func isDashForCents(text string) bool { return strings.Trim(text, ".,-–") == "" }

// isFollowedByMarkAndWords reports whether lead, the start of the next run, is a figure's mark with more text, as in
// "€ incl. VAT".
func (l *layout) isFollowedByMarkAndWords(f *figure, lead string) bool {
	return !isMark(lead) && l.sameLine(f.last) && lead != "" && markIn("1 "+lead) != "" && !l.isMarkedBefore(f)
}

// mayTakeThousands reports whether three digits in the next run would be a group of the figure's thousands.
func (l *layout) mayTakeThousands(f *figure) bool {
	return leadingDigits(f.text) <= groupDigits && l.sameLine(f.last) && l.isInPriceBox(f) && !l.isStruckDifferently(f)
}

// mayTakeCents reports whether at most a euro sign is between a figure and two digits in the next run. Lead and rest
// are that run's text before and after the digits.
func (l *layout) mayTakeCents(f *figure, lead, rest string) bool {
	tail := strings.TrimSpace(f.after)
	if lead == "" {
		return tail == "" || tail == "€"
	}
	return tail == "" && strings.TrimSpace(lead) == "€" && rest == "" && !l.isMarkedBefore(f)
}

// isFollowedByCents reports whether two digits in the next run are a figure's cents, and not a count that happens to
// follow, as in "$20" "12" "reviews".
func (l *layout) isFollowedByCents(f *figure, rest string) bool {
	cents := f.last + 1
	both := l.commonBox(f.first, cents)
	if rest != "" && !isMark(rest) || both.size() > maxSplitRuns || l.isStruckDifferently(f) {
		return false
	}
	endsBox := both.end == cents+1 || isMark(l.runs[cents+1].text)
	isNamed := l.cuesOf(l.runs[cents].box).has(cueCents) || l.cuesOf(both).has(cuePrice)
	return isNamed || endsBox && l.sameLine(f.last)
}

// isStruckDifferently reports whether only one of a figure and the next run is struck through.
func (l *layout) isStruckDifferently(f *figure) bool {
	return l.cuesOf(l.runs[f.last+1].box).has(cueStruck) != l.cuesOf(l.runs[f.first].box).has(cueStruck) &&
		!l.runs[f.first].box.holds(f.last+1)
}

func (l *layout) isMarkedBefore(f *figure) bool {
	return endsWithMark(f.before) || f.before == "" && l.followsMark(f.first)
}

// followsMark reports whether the run before a position ends in a currency mark.
func (l *layout) followsMark(position int) bool {
	if !l.adjoins(position - 1) {
		return false
	}
	before := l.runs[position-1].text
	return isMark(before) || l.sameLine(position-1) && endsWithMark(before)
}

// markBelongsToNext reports whether the mark after a figure belongs to the number that follows the mark.
func (l *layout) markBelongsToNext(f *figure) bool {
	mark := f.last + 1
	if !l.adjoins(mark) || leadingDigits(l.runs[mark+1].text) == 0 {
		return false
	}
	isNearerNext := l.commonBox(mark, mark+1).size() < l.commonBox(f.last, mark).size()
	return l.isMarkedBefore(f) || isNearerNext && len(l.runs[mark+1].text) != centsDigits
}
