package extract

import (
	"slices"
	"strconv"
	"strings"
)

// A shop that sells on several terms gives each a box: once or by subscription, one piece or three.
// The words that set the terms may be anywhere in the box, and not only beside the amount.

// cuesOfCondition are the terms that not every buyer of one piece gets.
const cuesOfCondition = cueSubscription | cueSpecial | cueMember | cueNet

// option is one way to buy: an amount, the largest box that it has to itself, and the terms stated in that box.
type option struct {
	*textPrice
	box   *box
	terms cue
}

// applyTerms takes the role of price from each amount that has a condition, if a dearer amount has none.
func (v *view) applyTerms(all []*textPrice) {
	options := v.optionsAmong(all)
	conditional := map[price]option{}
	for i, o := range options {
		for _, plain := range window(options, i, maxOptionGap) {
			if !o.undercuts(plain) {
				continue
			}
			o.markConditional(o.terms)
			if plain.terms.has(cueOnce) {
				plain.role = rolePrice
				plain.cues = plain.cues&^(cueMember|cueList) | cueOnce
				conditional[o.price] = o
			}
		}
	}
	// The main price repeats the option that the shop has ticked, so it has that option's condition too.
	for _, s := range all {
		if o, found := conditional[s.price]; found && s.role == rolePrice && !s.cues.has(cueOnce) {
			s.markConditional(o.terms)
		}
	}
}

// markConditional makes an amount a member price or a partial one, according to its terms.
func (s *textPrice) markConditional(terms cue) {
	if terms.has(cueSubscription | cueMember) {
		s.role, s.cues = roleMember, s.cues|cueMember
		return
	}
	s.role, s.cues = rolePart, s.cues|terms&cuesOfCondition
}

// undercuts reports whether o is the same product as plain, made cheaper by a condition.
func (o option) undercuts(plain option) bool {
	switch {
	case !o.terms.has(cuesOfCondition) || plain.terms.has(cuesOfCondition):
		return false
	case o.price.currency != plain.price.currency || o.price.minor >= plain.price.minor:
		return false
	case o.price.minor*100 < plain.price.minor*minConditionalRate:
		return false
	case o.terms&cuesOfCondition == cueNet:
		return plain.terms.has(cueGross) && plain.price.mayIncludeTaxOn(o.price)
	case plain.terms.has(cueOnce):
		return plain.box.first-o.box.end <= maxOptionRuns && o.box.first-plain.box.end <= maxOptionRuns
	case o.terms.has(cuePromotion) && !o.terms.has(cueSubscription):
		return false
	}
	return plain.role == rolePrice && !plain.cues.has(cueList) && areAlike(o.box, plain.box)
}

// optionsAmong returns the amounts that have a box to themselves, or none if all the amounts are equal.
func (v *view) optionsAmong(all []*textPrice) (options []option) {
	asked := slices.DeleteFunc(slices.Clone(all), func(s *textPrice) bool {
		return s.role != rolePrice && s.role != roleMember || s.bare || s.region.has(cueOthers|cueBoilerplate)
	})
	if !slices.ContainsFunc(asked, func(s *textPrice) bool { return s.price != asked[0].price }) {
		return nil
	}
	for i, s := range asked {
		near := window(asked, i, maxOptionGap)
		b := v.commonBox(s.first, s.last)
		for v.isSmallPart(b.parent, maxOptionRuns) && !holdsRival(b.parent, s, near) {
			b = b.parent
		}
		if b.size() <= maxOptionRuns && !holdsRival(b, s, near) {
			options = append(options, option{textPrice: s, box: b, terms: v.termsIn(b)})
		}
	}
	return options
}

// holdsRival reports whether a box holds a different price from s, other than a unit price.
func holdsRival(b *box, s *textPrice, near []*textPrice) bool {
	return slices.ContainsFunc(near, func(other *textPrice) bool {
		return other.price != s.price && b.holds(other.first) && !other.cues.has(cueUnit)
	})
}

// termsIn returns the terms that an option's words set or, failing that, its element's names.
func (v *view) termsIn(b *box) cue {
	var text strings.Builder
	for _, r := range v.runs[b.first:b.end] {
		if len(r.text) <= maxLabelBytes {
			text.WriteString(r.text)
			text.WriteString(" ")
		}
	}
	terms := textCues.in(words(text.String())) | quantityIn(text.String())
	if !terms.has(cueSubscription | cueOnce) {
		terms |= v.cuesOf(b) & (cueSubscription | cueOnce)
	}
	switch {
	case terms.has(cueOnce):
		return cueOnce
	case terms.has(cueGross):
		terms &^= cueNet
	}
	return terms & (cuesOfCondition | cueGross | cuePromotion)
}

// quantityIn returns cueSpecial for words such as "when you buy 3" or "3+ items". If the count is 1, it returns
// cueOnce.
func quantityIn(text string) (found cue) {
	if isZero(text) {
		return 0
	}
	prepared := words(strings.ReplaceAll(withoutAmounts(text), "+", " or more "))
	for prepared != "" {
		meaning, rest := textCues.opening(prepared)
		counted := meaning.has(cueBuying)
		if !counted {
			rest = prepared
		}
		number, after, _ := strings.Cut(strings.TrimPrefix(rest, " "), " ")
		if count, err := strconv.Atoi(number); err == nil && count <= maxQuantity {
			following, _ := textCues.opening(" " + after)
			isQuantity := following.has(cueAtLeast) || counted && (following.has(cueEach) || !meaning.has(cueFrom))
			switch {
			case isQuantity && count == 1:
				return cueOnce
			case isQuantity && count > 1:
				found = cueSpecial
			}
		}
		prepared = prepared[1+strings.IndexByte(prepared[1:]+" ", ' '):]
	}
	return found
}

// withoutAmounts drops the amounts of money, so that "buy $20" is no quantity.
func withoutAmounts(text string) string {
	var kept strings.Builder
	for before, number, rest := cutNumber(text); before != "" || number != ""; before, number, rest = cutNumber(rest) {
		kept.WriteString(before)
		unit, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
		if hasCents(number) || endsWithMark(before) || isMark(unit) {
			number = " x "
		}
		kept.WriteString(number)
	}
	return kept.String()
}
