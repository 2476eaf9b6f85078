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
const cuesOfRole = cueCurrent | cueList | cueStruck | cueSaving | cueFee | cueInstalment | cueUnit | cueSpecial | cueMember | cueUsed | cueNet | cueGross

const maxSuffixBytes = 14

// namedCues gives what the elements around a figure say of it. Those that hold other amounts too say less.
func (v *view) namedCues(f *figure) (found cue) {
	for b, level := v.shared(f.first, f.last), 0; b != nil && level < 6 && !b.holds(v.title); b, level = b.parent, level+1 {
		own := v.cuesOf(b)
		switch {
		case !b.mixed && b.size() <= f.last-f.first+4:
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
	for b := v.runs[f.last].box; b != nil && b.size() <= maxSplitRuns && !b.holds(v.title); b = b.parent {
		if isStruck(b.node) {
			found |= cueStruck
		}
	}
	return found | v.cuesOf(v.runs[f.last].box)&(cueStruck|cuePrice)
}

// said gives the meaning of the words on both sides of the i-th figure.
func (v *view) said(i int) cue {
	if f := &v.figures[i]; f.Mark != "" && strings.TrimLeft(strings.TrimSuffix(strings.TrimSpace(f.before), f.Mark), "( ") == "+" {
		return cueFee // The price of an option.
	}
	before, after := v.saidBefore(i), v.saidAfter(i)|v.quantityAfter(i)
	if before.has(cuePrice) {
		after &^= cueFee // As in "Price €24 Delivery in 2 days".
	}
	if after.has(cueEach) && strings.Contains(v.figures[i].before, "(") {
		after |= cueUnit
	}
	return before | after
}

// saidBefore gives the meaning of the words that lead up to the i-th figure.
func (v *view) saidBefore(i int) cue {
	f := &v.figures[i]
	text, allowed := f.before, cuesOfRole|cuePrice|cueFrom|cueMeasure
	follows := i > 0 && v.figures[i-1].last == f.first
	if label := f.first - 1; !follows && len(strings.TrimSpace(text)) <= len(f.Mark)+2 && label >= 0 && (label < v.title || label >= v.titleEnd) {
		if label > 0 && v.runs[label].text == ":" {
			label--
		}
		r := v.runs[label]
		pull := v.pull(label, i-1, i)
		switch {
		case len(r.text) > maxLabelBytes || i > 0 && v.figures[i-1].last >= label || strings.HasSuffix(r.text, "%"):
		case v.surroundings(r.box)&^v.surroundings(v.runs[f.first].box)&cueHidden != 0:
		case strings.HasSuffix(v.runs[f.first-1].text, ":"), isTerm(r.box):
			text = r.text + " " + text
		case pull < 0:
		case r.line == v.runs[f.first].line:
			text, follows = r.text+" "+text, pull == 0
		case v.shared(label, f.last).size() <= f.last-label+2:
			text, allowed = r.text+" "+text, allowed&^(cueFee|cueSaving)
		}
	}
	if follows && !strings.Contains(text, ":") {
		allowed &^= cueNet | cueGross // They trail the amount before.
	}
	return leadingCues(text, f.Mark) & allowed
}

// isTerm reports whether an element labels the one after it.
func isTerm(b *box) bool { return b.node.DataAtom == atom.Dt || b.node.DataAtom == atom.Th }

// wholeLabels are words that say something only when they are all of a label, as in "De: 30 Por: 24".
var wholeLabels = map[string]cue{" de ": cueList, " van ": cueList, " por ": cueCurrent, " voor ": cueCurrent}

// multibuy matches the prepared words before the price of several pieces.
var multibuy = regexp.MustCompile(` ([2-9]|[1-9]\d) (for|für|pour|voor|för|por|per|za|ks za|szt za|stück für|stuks voor) $`)

// leadingCues reads the words before an amount.
func leadingCues(text, mark string) (found cue) {
	text = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), mark))
	if lead := strings.TrimRight(text, "-−+"); lead != text && (lead == "" || strings.HasSuffix(lead, "(")) {
		found = cueSaving
	}
	prepared := words(lastBytes(text, 60))
	found |= wholeLabels[prepared]
	if !isZero(prepared) && (multibuy.MatchString(prepared) || quantityIn(lastBytes(text, 60)) == cueSpecial) {
		found |= cueSpecial
	}
	if count := strings.TrimSuffix(strings.TrimSuffix(prepared, " de "), " "); strings.HasSuffix(text, "×") ||
		strings.HasSuffix(count, "x") && !unicode.IsLetter(rune(count[len(count)-2])) {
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
		found, prepared = found|meaning, rest
	}
	return found
}

// saidAfter gives the meaning of the words that follow the i-th figure.
func (v *view) saidAfter(i int) cue {
	f := &v.figures[i]
	text := f.after
	if strings.HasSuffix(strings.TrimSpace(text), ":") {
		return 0
	}
	if v.opensRange(i) {
		return cueFrom
	}
	for next := f.last + 1; next <= f.last+2 && v.adjoins(next-1) && len(text) <= len(f.Mark)+4; next++ {
		r := v.runs[next]
		if i+1 < len(v.figures) && v.figures[i+1].first <= next || strings.HasSuffix(r.text, ":") || v.pull(next, i, i+1) > 0 ||
			r.line != v.runs[f.last].line && r.text[0] != '/' && !textCues.in(words(r.text)).has(cueNet|cueGross) {
			break
		}
		if text += " " + r.text; len(r.text) > maxSuffixBytes && !r.box.holds(f.last) {
			// A sentence in an element of its own, such as "Shipping calculated at checkout".
			return trailingCues(text, f.Mark) &^ (cueFee | cueSaving | cueInstalment)
		}
	}
	return trailingCues(text, f.Mark)
}

// quantityAfter finds a note such as "each when you buy 2", which goes on from the i-th figure in lower case.
func (v *view) quantityAfter(i int) cue {
	f := &v.figures[i]
	note := strings.TrimLeft(strings.TrimPrefix(strings.TrimSpace(f.after), f.Mark), " /(")
	isLast := i+1 == len(v.figures)
	if note == "" && f.last+1 < len(v.runs) && (isLast || v.figures[i+1].first > f.last+1) {
		note = strings.TrimLeft(v.runs[f.last+1].text, " /(")
	}
	if first, _ := utf8.DecodeRuneInString(note); !unicode.IsLower(first) || len(note) > maxLabelBytes {
		return 0
	}
	if quantityIn(note) != cueSpecial || textCues.in(words(note)).has(cuePerk) {
		return 0
	}
	return cueSpecial
}

// opensRange reports whether only a dash parts the i-th figure from the next.
func (v *view) opensRange(i int) bool {
	if i+1 == len(v.figures) {
		return false
	}
	f, next := &v.figures[i], &v.figures[i+1]
	between := f.after
	if next.first == f.last+2 {
		between += v.runs[f.last+1].text
	}
	between = strings.Trim(between, f.Mark+next.Mark+" \u00a0")
	return next.first <= f.last+2 && slices.Contains([]string{"-", "–", "—", "~", "to"}, between) && next.Mark != ""
}

// trailingCues reads the first words after an amount.
func trailingCues(text, mark string) (found cue) {
	text = strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(text, " \u00a0.,-–"), mark), " \u00a0.*")
	if strings.Contains(text[:min(len(text), 6)], "%") {
		return 0
	}
	prepared := words(text[:min(len(text), 60)])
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

var trailingMeanings = map[cue]cue{cueSavingAfter: cueSaving, cueFeeAfter: cueFee, cuePeriod | cueInstalment: cueInstalment}

// pull is below zero if a run between two figures belongs with the earlier, and above if with the later.
func (v *view) pull(position, earlier, later int) int {
	switch {
	case earlier < 0 || v.figures[earlier].last < position-2:
		return 1
	case later >= len(v.figures) || v.figures[later].first > position+2:
		return -1
	}
	return v.shared(position, v.figures[earlier].last).size() - v.shared(position, v.figures[later].first).size()
}
