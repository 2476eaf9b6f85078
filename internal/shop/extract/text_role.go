package extract

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// shown is a figure once it has been judged.
type shown struct {
	*figure
	price price
	// cues are what its names and labels say, and region what its surroundings do.
	cues, region cue
	role         role
	// outOfPlace and captioned are doubts that count when nothing else backs it, and when markup speaks against it.
	outOfPlace, captioned bool
	verdict
}

// verdict is a score and the reasons for it.
type verdict struct {
	score   int
	reasons []string
}

func (v *verdict) add(points int, reason string) {
	if points != 0 {
		v.score += points
		v.reasons = append(v.reasons, reason)
	}
}

// besideRuns is how near two amounts are when they are read together, as an old and a new price are.
const besideRuns = 6

// judge gives each amount in the text a role and a score. The foreign prices are those of other products.
func (v *view) judge(appraiser *appraiser, foreign map[price]bool) []*shown {
	var all []*shown
	for i := range v.figures {
		f := &v.figures[i]
		price, ok := appraiser.appraiseFigure(f)
		if !ok {
			continue
		}
		s := &shown{figure: f, price: price, region: v.surroundings(v.runs[f.last].box), cues: v.namedCues(f)}
		if !s.region.has(cueOthers) {
			s.cues = withLabel(s.cues, v.said(i))
		}
		if !f.bare || s.cues.has(cuePrice) {
			s.role = roleOf(s.cues)
			all = append(all, s)
		}
	}
	v.settleTerms(all)
	for i, s := range all {
		for _, other := range all[max(i-3, 0):min(i+4, len(all))] {
			if max(other.first-s.last, s.first-other.last) <= besideRuns && (other.region^s.region)&(cueOthers|cueOtherModel) == 0 {
				s.compare(other, v.arePaired(s, other))
			}
		}
	}
	for _, s := range all {
		v.scoreLook(s)
		v.scorePlace(s)
		s.outOfPlace, s.captioned = v.isOutOfPlace(s), v.isCaptioned(s)
		if foreign[s.price] {
			s.add(-32, "is the price of another product in the markup")
		}
	}
	v.rewardFirst(all)
	return all
}

// arePaired reports whether two amounts have a box to themselves, or nothing between them.
func (v *view) arePaired(a, b *shown) bool {
	return max(a.first-b.last, b.first-a.last) <= 1 || v.shared(a.first, b.first).size() <= besideRuns+a.last-a.first+b.last-b.first
}

// withLabel lets the words that people read overrule the names that they do not.
func withLabel(named, said cue) cue {
	if named.has(cueCurrent) && named.has(cuePrice) {
		named &^= cueSaving | cueFee
	}
	if said.has(cueCurrent) {
		named &^= cueList | cueSaving | cueFee
	}
	if said.has(cueNet | cueGross) {
		named &^= cueNet | cueGross
	}
	return named | said
}

func roleOf(cues cue) role {
	switch {
	case cues.has(cueStruck):
		return roleList
	case cues.has(cueSaving | cueFee | cueInstalment | cueMeasure | cueUsed):
		return rolePart
	case cues.has(cueMember):
		return roleMember
	}
	return rolePrice
}

const (
	reasonReduced  = "stands beside a former price"
	reasonDearer   = "stands beside a lower price"
	reasonSentence = "is in a sentence"
)

// compare settles what only a neighbour can: "regular price" is a former price only beside a lower one.
func (s *shown) compare(other *shown, paired bool) {
	if s.role != rolePrice || s.price.currency != other.price.currency || s.price == other.price {
		return
	}
	lower := other.price.minor < s.price.minor
	rival := roleOf(other.cues) == rolePrice && !other.region.has(cueHidden) && !other.bare
	switch {
	case rival && s.cues.has(cueUnit|cueSpecial) && !other.cues.has(cueUnit|cueSpecial|cueList):
		s.role = rolePart
	case s.cues.has(cueOnce):
	case !lower && rival && s.isNetOf(other):
		s.role, s.cues = rolePart, s.cues|cueNet
	case !lower && other.cues.has(cueStruck|cueList) && !s.cues.has(cueList):
		s.addOnce(10, reasonReduced)
	case lower && rival && !other.cues.has(cueNet|cueUnit|cueSpecial) && !other.isNetOf(s):
		s.yieldTo(other, paired)
	}
}

// yieldTo judges an amount beside a lower one that could be the price.
func (s *shown) yieldTo(lower *shown, paired bool) {
	outranked := lower.cues.has(cueCurrent) || !s.cues.has(cueCurrent)
	reduction := paired && lower.price.minor*4 > s.price.minor && !lower.cues.has(cueSmall) &&
		(!lower.cues.has(cueFrom) || lower.first <= s.first)
	switch {
	case s.cues.has(cueList) && outranked && lower.price.minor*10 > s.price.minor,
		reduction && lower.cues.has(cueCurrent) && !lower.cues.has(cueFrom) && !s.cues.has(cueCurrent|cueGross):
		s.role = roleList
	case reduction && outranked && !s.cues.has(cueGross):
		s.addOnce(-14, reasonDearer)
	}
}

// isNetOf reports whether an amount is a higher one without its tax: by its label or, in small type, by a common rate.
func (s *shown) isNetOf(gross *shown) bool {
	if s.cues.has(cueNet) {
		return gross.price.minor*100 <= s.price.minor*130
	}
	return (s.cues.has(cueSmall) || gross.cues.has(cueGross)) && !s.cues.has(cueCurrent|cueGross) &&
		slices.ContainsFunc([]int64{119, 120, 121, 122, 123, 124, 125, 127}, func(rate int64) bool {
			gap := s.price.minor*rate - gross.price.minor*100
			return -150 < gap && gap < 150
		})
}

func (v *verdict) addOnce(points int, reason string) {
	if !slices.Contains(v.reasons, reason) {
		v.add(points, reason)
	}
}

// signs are what a figure's own cues and its surroundings are worth.
var signs = []struct {
	own, region cue
	points      int
	reason      string
}{
	{own: cuePrice | cueCurrent, points: 18, reason: "is called a price"},
	{own: cueCurrent, points: 8, reason: "is called the current price"},
	{own: cueOnce, points: 10, reason: "is for one piece, bought once"},
	{own: cueLarge, points: 5, reason: "is in large type"},
	{own: cueGross, points: 3, reason: "includes tax"},
	{own: cueSmall, points: -5, reason: "is in small type"},
	{own: cueList, points: -6, reason: "may be a former price"},
	{own: cueNet, points: -5, reason: "may leave out tax"},
	{own: cueUnit, points: -8, reason: "may be per unit"},
	{own: cueSpecial, points: -8, reason: "may be for another quantity, buyer or time"},
	{own: cueFrom, points: -4, reason: "is the lowest of several"},
	{region: cueOwn, points: 5, reason: "is in the product's part of the page"},
	{region: cueBuyBar, points: 18, reason: "is in a bar that offers the product by name"},
	{region: cueChoice, points: -8, reason: "is among options"},
	{region: cueShelf, points: -15, reason: "is in a carousel or grid"},
	{region: cueOtherModel, points: -20, reason: "is under another model's name"},
	{region: cueHidden, points: -20, reason: "is hidden"},
	{region: cueChrome, points: -25, reason: "is in a header, footer, menu or dialogue"},
	{region: cueOthers, points: -70, reason: "is among other products or services"},
}

// wordyLength is how much text beside an amount makes it part of a sentence.
const wordyLength = 32

func (v *view) scoreLook(s *shown) {
	for _, sign := range signs {
		if s.cues.has(sign.own) || s.region.has(sign.region) {
			s.add(sign.points, sign.reason)
		}
	}
	switch beside := v.lettersBeside(s); {
	case s.bare:
		s.add(-20, "has no currency")
	case beside <= 4, beside <= wordyLength/2 && s.cues.has(cuePrice|cueCurrent|cueFrom):
		s.add(12, "stands alone")
	case s.cues.has(cuePrice|cueFrom) && v.name != "" && strings.HasPrefix(words(s.before), words(v.name)):
		s.add(12, "follows the product's name")
	case beside > wordyLength:
		s.add(-15, reasonSentence)
	}
	if s.Mark == "" && !s.bare {
		s.add(-8, "has no currency")
	}
}

// lettersBeside measures the text around an amount, which includes a sentence that it is only stressed in.
func (v *view) lettersBeside(s *shown) int {
	text := strings.TrimSpace(s.before) + strings.TrimSpace(s.after)
	if s.first > 0 && s.last+1 < len(v.runs) && !s.cues.has(cuePrice|cueCurrent|cueFrom) {
		before, after := v.runs[s.first-1], v.runs[s.last+1]
		if before.box == after.box && before.line == after.line {
			text += before.text + after.text
		}
	}
	return utf8.RuneCountInString(text) - utf8.RuneCountInString(s.Mark)
}

// echoDistance is how far from the title an amount counts as, if the name is repeated right before it.
const echoDistance = 8

func (v *view) followsName(position int) bool {
	return slices.ContainsFunc(v.runs[max(position-2, 0):position], func(r run) bool { return r.text == v.name })
}

func (v *view) scorePlace(s *shown) {
	if v.title != nowhere {
		switch distance := v.distance(s.first); {
		case v.title <= s.first && s.first < v.titleEnd && len(s.before)+len(s.after) > len(s.Mark)+4:
			s.add(-10, "is part of the title")
		case distance > echoDistance && v.followsName(s.first):
			s.add(28*25/(25+echoDistance), "follows the product's name")
		case distance > 300:
			s.add(-15, "is far from the title")
		default:
			s.add(28*25/(25+distance), "is near the title")
		}
	}
	if v.buy != nowhere {
		s.add(14*15/(15+max(v.buy-s.last, 2*(s.first-v.buy))), "is near the buy button")
	}
}

// rewardFirst favours the likely price that a reader meets first, going from the title.
func (v *view) rewardFirst(all []*shown) {
	top := 0
	for _, s := range all {
		if s.role == rolePrice {
			top = max(top, s.score)
		}
	}
	likely := slices.DeleteFunc(slices.Clone(all), func(s *shown) bool {
		return s.role != rolePrice || s.score <= 0 || s.score < top-12
	})
	if len(likely) > 0 {
		slices.MinFunc(likely, func(a, b *shown) int { return cmp.Compare(v.distance(a.first), v.distance(b.first)) }).add(8, "comes first")
	}
}
