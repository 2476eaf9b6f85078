package extract

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// scorecard is a score and the reasons for it.
type scorecard struct {
	score   int
	reasons []string
}

func (c *scorecard) add(points int, reason string) {
	if points != 0 {
		c.score += points
		c.reasons = append(c.reasons, reason)
	}
}

func (c *scorecard) addOnce(points int, reason string) {
	if !slices.Contains(c.reasons, reason) {
		c.add(points, reason)
	}
}

// The reasons that are looked up again after they were given.
const (
	reasonReduced  = "stands beside a former price"
	reasonDearer   = "stands beside a lower price"
	reasonSentence = "is in a sentence"
)

// scoreAll scores each amount by its look and its place.
func (v *view) scoreAll(all []*textPrice, othersPrices map[price]bool) {
	for _, s := range all {
		v.scoreLook(s)
		v.scorePlace(s)
		s.outOfPlace = v.isOutOfPlace(s)
		s.captioned = v.isCaptioned(s)
		if othersPrices[s.price] {
			s.add(pointsOthersPrice, "is the price of another product in the markup")
		}
	}
	v.rewardFirst(all)
}

// cueScores are the points for an amount's own cues and for those of its region.
var cueScores = []struct {
	own, region cue
	points      int
	reason      string
}{
	{own: cuePrice | cueCurrent, points: pointsCalledPrice, reason: "is called a price"},
	{own: cueCurrent, points: pointsCalledCurrent, reason: "is called the current price"},
	{own: cueOnce, points: pointsBoughtOnce, reason: "is for one piece, bought once"},
	{own: cueLarge, points: pointsLargeType, reason: "is in large type"},
	{own: cueGross, points: pointsWithTax, reason: "includes tax"},
	{own: cueSmall, points: pointsSmallType, reason: "is in small type"},
	{own: cueList, points: pointsMaybeList, reason: "may be a former price"},
	{own: cueNet, points: pointsMaybeNet, reason: "may leave out tax"},
	{own: cueUnit, points: pointsMaybeUnit, reason: "may be per unit"},
	{own: cueSpecial, points: pointsMaybeSpecial, reason: "may be for another quantity, buyer or time"},
	{own: cueFrom, points: pointsFrom, reason: "is the lowest of several"},
	{region: cueOwn, points: pointsInOwnRegion, reason: "is in the product's part of the page"},
	{region: cueBuyBar, points: pointsInBuyBar, reason: "is in a bar that offers the product by name"},
	{region: cueChoice, points: pointsAmongOptions, reason: "is among options"},
	{region: cueCarousel, points: pointsInCarousel, reason: "is in a carousel or grid"},
	{region: cueOtherModel, points: pointsOtherModel, reason: "is under another model's name"},
	{region: cueHidden, points: pointsHidden, reason: "is hidden"},
	{region: cueBoilerplate, points: pointsInBoilerplate, reason: "is in a header, footer, menu or dialogue"},
	{region: cueOthers, points: pointsAmongOthers, reason: "is among other products or services"},
}

// scoreLook scores an amount by its cues and by the words beside it.
func (v *view) scoreLook(s *textPrice) {
	for _, sign := range cueScores {
		if s.cues.has(sign.own) || s.region.has(sign.region) {
			s.add(sign.points, sign.reason)
		}
	}
	switch letters := v.lettersBeside(s); {
	case s.bare:
		s.add(pointsBare, "has no currency")
	case letters <= aloneLength, letters <= labelledLength && s.cues.has(cuePrice|cueCurrent|cueFrom):
		s.add(pointsAlone, "stands alone")
	case s.cues.has(cuePrice|cueFrom) && v.name != "" && strings.HasPrefix(words(s.before), words(v.name)):
		s.add(pointsAfterName, "follows the product's name")
	case letters > sentenceLength:
		s.add(pointsInSentence, reasonSentence)
	}
	if s.Symbol == "" && !s.bare {
		s.add(pointsNoMark, "has no currency")
	}
}

// lettersBeside counts the letters around an amount. If its element only stresses it within a sentence, the sentence
// counts too.
func (v *view) lettersBeside(s *textPrice) int {
	text := strings.TrimSpace(s.before) + strings.TrimSpace(s.after)
	if s.first > 0 && s.last+1 < len(v.runs) && !s.cues.has(cuePrice|cueCurrent|cueFrom) {
		before, after := v.runs[s.first-1], v.runs[s.last+1]
		if before.box == after.box && before.line == after.line {
			text += before.text + after.text
		}
	}
	return utf8.RuneCountInString(text) - utf8.RuneCountInString(s.Symbol)
}

// scorePlace scores an amount by its distance from the title and from the buy button.
func (v *view) scorePlace(s *textPrice) {
	if v.title != nowhere {
		switch distance := v.distance(s.first); {
		case v.isInTitle(s.first) && len(s.before)+len(s.after) > len(s.Symbol)+maxPaddingBytes:
			s.add(pointsInTitle, "is part of the title")
		case distance > echoDistance && v.followsName(s.first):
			s.add(decay(pointsNearTitle, echoDistance, halfTitleDistance), "follows the product's name")
		case distance > farFromTitle:
			s.add(pointsFarFromTitle, "is far from the title")
		default:
			s.add(decay(pointsNearTitle, distance, halfTitleDistance), "is near the title")
		}
	}
	if v.buy != nowhere {
		distance := max(v.buy-s.last, belowBuyFactor*(s.first-v.buy))
		s.add(decay(pointsNearBuyButton, distance, halfBuyDistance), "is near the buy button")
	}
}

// decay returns all the points at distance zero, and half of them at halfDistance.
func decay(points, distance, halfDistance int) int {
	return points * halfDistance / (halfDistance + distance)
}

// followsName reports whether the product's name is repeated right before a position.
func (v *view) followsName(position int) bool {
	before := v.runs[max(position-maxLabelDistance, 0):position]
	return slices.ContainsFunc(before, func(r run) bool { return r.text == v.name })
}

// rewardFirst favours the likely price that a person meets first, going from the title.
func (v *view) rewardFirst(all []*textPrice) {
	top := 0
	for _, s := range all {
		if s.role == rolePrice {
			top = max(top, s.score)
		}
	}
	likely := slices.DeleteFunc(slices.Clone(all), func(s *textPrice) bool {
		return s.role != rolePrice || s.score <= 0 || s.score < top-likelyMargin
	})
	if len(likely) > 0 {
		byDistance := func(a, b *textPrice) int { return cmp.Compare(v.distance(a.first), v.distance(b.first)) }
		slices.MinFunc(likely, byDistance).add(pointsFirst, "comes first")
	}
}

// isOutOfPlace reports whether an amount is where extras are sold, or in prose that does not call it a price. A
// region that also holds the buy button is the product's own form, whatever its name.
func (v *view) isOutOfPlace(s *textPrice) bool {
	region := s.region & (cueChoice | cueCarousel)
	if v.buy != nowhere {
		region &^= v.surroundings(v.commonBox(s.first, v.buy))
	}
	isAmongExtras := region != 0 && !s.cues.has(cueOnce)
	isInProse := slices.Contains(s.reasons, reasonSentence) && !s.cues.has(cuePrice|cueCurrent)
	return isAmongExtras || isInProse
}

// isCaptioned reports whether an amount shares a small box with a name before it, as the price of an extra does.
func (v *view) isCaptioned(s *textPrice) bool {
	if s.first == 0 || s.score < minScore {
		return false
	}
	caption := v.runs[s.first-1].text
	both := v.commonBox(s.first-1, s.last)
	if !v.isSmallPart(both, s.size()+maxLabelRuns) || caption == v.name || markIn(caption) != "" {
		return false
	}
	isLabel := strings.Contains(caption, "%") || textCues.in(words(caption)).has(cuePrice|cueCurrent|cueList)
	return !isLabel && strings.ContainsFunc(caption, unicode.IsLetter)
}
