package extract

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"
)

// maxTrials bounds the boxes that are tried as the title, as a model's heading, or as a buy bar.
const maxTrials = 300

// titleSearch keeps the box that is the likeliest title so far.
type titleSearch struct {
	view *view
	// names are what the page calls its product, prepared by words.
	names []string

	best           *box
	points, trials int
}

// findTitle takes the heading, or failing that any text, that is most like one of the names.
func (v *view) findTitle(names []string) {
	search := titleSearch{view: v, names: names, points: titleThreshold}
	for _, b := range v.headings {
		switch b.node.DataAtom {
		case atom.H1:
			search.try(b, titlePointsH1)
		case atom.H2:
			search.try(b, titlePointsH2)
		default:
		}
	}
	search.trials = 0
	for _, r := range v.runs {
		if len(r.text) >= minNameBytes && r.box.size() <= maxPhraseRuns && startsLikeAny(names, r.text) {
			search.try(r.box, 0)
		}
	}
	if title := search.best; title != nil {
		v.title = title.first
		v.titleEnd = min(title.end, title.first+maxHeadingRuns)
		v.name = tidy(v.textIn(title))
	}
}

// try scores a box, starting from the points for its tag.
func (s *titleSearch) try(b *box, points int) {
	s.trials++
	if b.size() == 0 || s.trials > maxTrials {
		return
	}
	text := words(s.view.textIn(b))
	points += likeness(text, s.names)
	if points+maxProminence <= s.points {
		return
	}
	if b.node.DataAtom != atom.H1 && namesAnExtra(text, s.names...) {
		return
	}
	if s.best != nil && isLaterEdition(b, s.best) {
		points += titlePointsLaterEdition
	}
	points += s.view.prominence(b)
	if points > s.points {
		s.best, s.points = b, points
	}
}

// startsLikeAny is a quick test of whether a text could be one of the names, by its length and its first word.
func startsLikeAny(names []string, text string) bool {
	first := firstBytes(text, maxFirstWordBytes)
	endsWord := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if end := strings.IndexFunc(first, endsWord); end >= 0 {
		first = first[:end]
	}
	first = strings.ToLower(first)
	return len(first) > 1 && slices.ContainsFunc(names, func(name string) bool {
		lengthFits := len(text) < maxNameRatio*len(name) && len(text)*minNameShare > len(name)
		return lengthFits && strings.Contains(name, first)
	})
}

// likeness scores a prepared text by the words that it shares with the nearest of the names.
func likeness(text string, names []string) (points int) {
	for _, name := range names {
		common := 0 // In bytes.
		for word := range strings.FieldsSeq(text) {
			if hasWord(name, word) {
				common += len(word) + 1
			}
		}
		forOwnWords := titlePointsOwnWords * common / len(text)
		forWholeName := titlePointsWholeName * min(common, len(name)) / len(name) * common / len(text)
		points = max(points, forOwnWords+forWholeName)
	}
	return points
}

// prominence scores a heading by its names, its surroundings and how soon an amount follows it.
func (v *view) prominence(heading *box) (points int) {
	var around cue
	for b, level := heading, 0; b != nil && level < headingLevels; b, level = b.parent, level+1 {
		around |= v.cuesOf(b)
		if b.node.DataAtom == atom.Li || b.node.DataAtom == atom.A {
			points = titlePointsInListOrLink
		}
	}
	if v.cuesOf(heading).has(cueTitle) {
		points += titlePointsCalledTitle
	}
	if heading.hasLink || around.has(cueHidden|cueOthers) {
		points += titlePointsElsewhere
	}
	if around.has(cueBoilerplate) {
		points += titlePointsBoilerplate
	}
	for _, f := range v.figures {
		if !f.bare && f.first >= heading.first {
			nearness := max(titleAmountReach-(f.first-heading.first), 0)
			return points + titlePointsAmountNear*nearness/titleAmountReach
		}
	}
	return points
}

// isLaterEdition reports whether a heading is built like an earlier one, as those of a product's editions are.
func isLaterEdition(heading, earlier *box) bool {
	a, b := kindOf(heading), kindOf(earlier)
	return a.tag == b.tag && a.tag != atom.H1 && a.class == b.class && a.class != "" && earlier.first < heading.first
}
