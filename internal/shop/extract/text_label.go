package extract

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"
)

// cuesOfRole are the cues that say what an amount is to the buyer.
const cuesOfRole = cueCurrent | cueList | cueStruck | cueSaving | cueFee | cueInstalment | cueUnit | cueSpecial |
	cueMember | cueUsed | cueNet | cueGross

// namedCues returns what the names and styles of the elements around a figure say of it. An element that also holds
// other amounts says less.
func (v *view) namedCues(f *figure) (found cue) {
	b := v.commonBox(f.first, f.last)
	for level := 0; b != nil && level < amountLevels && !b.holds(v.title); b, level = b.parent, level+1 {
		own := v.cuesOf(b)
		switch {
		case !b.mixed && b.size() <= f.size()+maxLabelRuns:
			// The nearer name wins, as in <div class="regular"><b class="sale">.
			if found.has(cueCurrent | cueList) {
				own &^= cueCurrent | cueList
			}
			found |= own & (cuesOfRole | cuePrice | cueLarge | cueSmall)
		case b.size() <= maxSplitRuns:
			found |= own & (cuePrice | cueInstalment)
		}
	}
	// A tag strikes out all that it holds, such as both ends of a range.
	for b := v.runs[f.last].box; v.isSmallPart(b, maxSplitRuns); b = b.parent {
		if isStruck(b.node) {
			found |= cueStruck
		}
	}
	return found | v.cuesOf(v.runs[f.last].box)&(cueStruck|cuePrice)
}

// labelCues returns the meaning of the words on both sides of the i-th figure.
func (v *view) labelCues(i int) cue {
	f := &v.figures[i]
	lead := strings.TrimSuffix(strings.TrimSpace(f.before), f.Symbol)
	if f.Symbol != "" && strings.TrimLeft(lead, "( ") == "+" {
		return cueFee // The surcharge for an option.
	}
	before := v.labelBefore(i)
	after := v.labelAfter(i) | v.quantityAfter(i)
	if before.has(cuePrice) {
		after &^= cueFee // As in "Price €24 Delivery in 2 days".
	}
	if after.has(cueEach) && strings.Contains(f.before, "(") {
		after |= cueUnit
	}
	return before | after
}

// labelBefore returns the meaning of the words that lead up to the i-th figure.
func (v *view) labelBefore(i int) cue {
	f := &v.figures[i]
	text := f.before
	allowed := cuesOfRole | cuePrice | cueFrom | cueMeasure
	followsAmount := i > 0 && v.figures[i-1].last == f.first
	if position, found := v.labelRun(i); found && !followsAmount {
		label := v.runs[position]
		switch attachment := v.attachment(position, i-1, i); {
		case strings.HasSuffix(v.runs[f.first-1].text, ":"), isTerm(label.box):
			text = label.text + " " + text
		case attachment < 0:
		case label.line == v.runs[f.first].line:
			text = label.text + " " + text
			followsAmount = attachment == 0
		case v.commonBox(position, f.last).size() <= f.last-position+2: // The two, and one more run at most.
			text = label.text + " " + text
			allowed &^= cueFee | cueSaving
		}
	}
	if followsAmount && !strings.Contains(text, ":") {
		allowed &^= cueNet | cueGross // Words about tax belong to the amount before them.
	}
	return leadingCues(text, f.Symbol) & allowed
}

// labelRun finds the run that may label the i-th figure, if the figure's own run has no words before it.
func (v *view) labelRun(i int) (position int, found bool) {
	f := &v.figures[i]
	position = f.first - 1
	hasOwnLabel := len(strings.TrimSpace(f.before)) > len(f.Symbol)+maxLeadingPadding
	if hasOwnLabel || position < 0 || v.isInTitle(position) {
		return 0, false
	}
	if position > 0 && v.runs[position].text == ":" {
		position--
	}
	label := v.runs[position]
	isTaken := i > 0 && v.figures[i-1].last >= position
	if isTaken || len(label.text) > maxLabelBytes || strings.HasSuffix(label.text, "%") {
		return 0, false
	}
	isHiddenAlone := v.surroundings(label.box).has(cueHidden) && !v.surroundings(v.runs[f.first].box).has(cueHidden)
	return position, !isHiddenAlone
}

// isTerm reports whether an element labels the one after it.
func isTerm(b *box) bool { return b.node.DataAtom == atom.Dt || b.node.DataAtom == atom.Th }

// wholeLabels are words that say something only when they are all of a label, as in "De: 30 Por: 24".
var wholeLabels = map[string]cue{" de ": cueList, " van ": cueList, " por ": cueCurrent, " voor ": cueCurrent}

// multibuy matches the prepared words before the price of several pieces.
var multibuy = regexp.MustCompile(
	` ([2-9]|[1-9]\d) (for|für|pour|voor|för|por|per|za|ks za|szt za|stück für|stuks voor) $`)

// leadingCues returns the meaning of the text before an amount.
func leadingCues(text, mark string) (found cue) {
	text = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), mark))
	if lead := strings.TrimRight(text, "-−+"); lead != text && (lead == "" || strings.HasSuffix(lead, "(")) {
		found = cueSaving
	}
	near := lastBytes(text, labelWindowBytes)
	prepared := words(near)
	found |= wholeLabels[prepared]
	if !isZero(prepared) && (multibuy.MatchString(prepared) || quantityIn(near) == cueSpecial) {
		found |= cueSpecial
	}
	if strings.HasSuffix(text, "×") || endsWithTimes(prepared) {
		found |= cueInstalment
	}
	for prepared != "" {
		meaning, rest := textCues.opening(prepared)
		if meaning == 0 {
			rest = prepared[1:]
		}
		if meaning.has(cueCurrent) {
			found &^= cueList | cueSaving | cueFee
		}
		if meaning.has(cueThreshold) && rest == " " {
			meaning |= cueFee
		}
		if found.has(cueGross) {
			meaning &^= cueFee // As in "price including delivery".
		}
		if !strings.HasSuffix(text, "=") {
			meaning &^= cueMeasure // Only "1 kg =" makes a unit price.
		}
		found |= meaning
		prepared = rest
	}
	return found
}

// endsWithTimes reports whether a prepared text ends in a count of instalments, such as "12x" or "12x de".
func endsWithTimes(prepared string) bool {
	count := strings.TrimSuffix(strings.TrimSuffix(prepared, " de "), " ")
	return strings.HasSuffix(count, "x") && !unicode.IsLetter(rune(count[len(count)-2]))
}

// labelAfter returns the meaning of the words that follow the i-th figure.
func (v *view) labelAfter(i int) cue {
	f := &v.figures[i]
	text := f.after
	if strings.HasSuffix(strings.TrimSpace(text), ":") {
		return 0
	}
	if v.startsRange(i) {
		return cueFrom
	}
	for next := f.last + 1; next <= f.last+maxLabelDistance; next++ {
		if len(text) > len(f.Symbol)+maxPaddingBytes || !v.continuesLabel(i, next) {
			break
		}
		r := v.runs[next]
		text += " " + r.text
		if len(r.text) > maxSuffixBytes && !r.box.holds(f.last) {
			// A sentence in an element of its own, such as "Shipping calculated at checkout".
			return trailingCues(text, f.Symbol) &^ (cueFee | cueSaving | cueInstalment)
		}
	}
	return trailingCues(text, f.Symbol)
}

// continuesLabel reports whether the run at a position after the i-th figure is still about that figure.
func (v *view) continuesLabel(i, position int) bool {
	if !v.adjoins(position - 1) {
		return false
	}
	r := v.runs[position]
	isNextFigure := i+1 < len(v.figures) && v.figures[i+1].first <= position
	if isNextFigure || strings.HasSuffix(r.text, ":") || v.attachment(position, i, i+1) > 0 {
		return false
	}
	isSameLine := r.line == v.runs[v.figures[i].last].line
	return isSameLine || r.text[0] == '/' || textCues.in(words(r.text)).has(cueNet|cueGross)
}

// quantityAfter returns cueSpecial if a note such as "each when you buy 2" continues the i-th figure in lower case.
func (v *view) quantityAfter(i int) cue {
	f := &v.figures[i]
	note := strings.TrimLeft(strings.TrimPrefix(strings.TrimSpace(f.after), f.Symbol), " /(")
	isLast := i+1 == len(v.figures)
	if note == "" && f.last+1 < len(v.runs) && (isLast || v.figures[i+1].first > f.last+1) {
		note = strings.TrimLeft(v.runs[f.last+1].text, " /(")
	}
	if first, _ := utf8.DecodeRuneInString(note); !unicode.IsLower(first) || len(note) > maxLabelBytes {
		return 0
	}
	if quantityIn(note) != cueSpecial || textCues.in(words(note)).has(cuePromotion) {
		return 0
	}
	return cueSpecial
}

// startsRange reports whether only a dash is between the i-th figure and the next.
func (v *view) startsRange(i int) bool {
	if i+1 == len(v.figures) {
		return false
	}
	f, next := &v.figures[i], &v.figures[i+1]
	between := f.after
	if next.first == f.last+2 {
		between += v.runs[f.last+1].text
	}
	between = strings.Trim(between, f.Symbol+next.Symbol+" \u00a0")
	isDash := slices.Contains([]string{"-", "–", "—", "~", "to"}, between)
	return isDash && next.first <= f.last+2 && next.Symbol != ""
}

// trailingCues reads the first words after an amount.
func trailingCues(text, mark string) (found cue) {
	text = strings.TrimPrefix(strings.TrimLeft(text, " \u00a0.,-–"), mark)
	text = strings.TrimLeft(text, " \u00a0.*")
	if strings.Contains(firstBytes(text, percentWindow), "%") {
		return 0
	}
	prepared := words(firstBytes(text, labelWindowBytes))
	if strings.HasPrefix(text, "+") {
		prepared = " plus" + prepared // "+ shipping" is no fee, and "+ VAT" is a net price.
	}
	first, rest := textCues.opening(prepared)
	if per := strings.HasPrefix(text, "/"); per || first.has(cuePer) {
		if per {
			rest = prepared
		}
		unit, _ := textCues.opening(" " + strings.TrimLeft(rest, " 0123456789"))
		first |= unit & cuePeriod
		if unit.has(cueMeasure) {
			found |= cueMeasure
		}
	}
	for trailing, meaning := range trailingMeanings {
		if first.has(trailing) {
			found |= meaning
		}
	}
	if first.has(cueWith) {
		found |= textCues.in(prepared) & cueMember
	}
	return found | first&(cueNet|cueGross|cueMember|cueEach)
}

// trailingMeanings gives what the cues of the first phrase after an amount say of that amount.
var trailingMeanings = map[cue]cue{
	cueSavingAfter:            cueSaving,
	cueFeeAfter:               cueFee,
	cuePeriod | cueInstalment: cueInstalment,
}

// attachment says which of two figures a run between them belongs to. It is negative for the earlier, positive for
// the later, and zero if the run is as near to both.
func (v *view) attachment(position, earlier, later int) int {
	switch {
	case earlier < 0 || v.figures[earlier].last < position-maxLabelDistance:
		return 1
	case later >= len(v.figures) || v.figures[later].first > position+maxLabelDistance:
		return -1
	}
	return v.commonBox(position, v.figures[earlier].last).size() - v.commonBox(position, v.figures[later].first).size()
}
