package extract

import (
	"slices"
	"strconv"
	"strings"
)

// A shop that sells on several terms gives each a box: once or by subscription, one piece or three.
// The words that set the terms may be anywhere in the box, and not only beside the amount.

const (
	// maxOptionRuns is the size of the largest box that is taken for one way to buy.
	maxOptionRuns = 30
	// maxOptionGap is how many amounts apart two ways to buy may be.
	maxOptionGap = 8

	// cuesOfCondition are the terms that not every buyer of one piece gets.
	cuesOfCondition = cueSubscription | cueSpecial | cueMember | cueNet
)

// option is an amount with the box that it has to itself, and what that says.
type option struct {
	*shown
	box   *box
	terms cue
}

// settleTerms sets aside each amount that has a condition, where a dearer one has none.
func (v *view) settleTerms(all []*shown) {
	options := v.optionsAmong(all)
	settled := map[price]option{}
	for i, o := range options {
		for _, plain := range options[max(i-maxOptionGap, 0):min(i+maxOptionGap+1, len(options))] {
			if !o.undercuts(plain) {
				continue
			}
			o.setAside(o.terms)
			if plain.terms.has(cueOnce) {
				plain.role, plain.cues = rolePrice, plain.cues&^(cueMember|cueList)|cueOnce
				settled[o.price] = o
			}
		}
	}
	// The headline repeats the option that the shop has ticked.
	for _, s := range all {
		if o, found := settled[s.price]; found && s.role == rolePrice && !s.cues.has(cueOnce) {
			s.setAside(o.terms)
		}
	}
}

func (s *shown) setAside(terms cue) {
	if terms.has(cueSubscription | cueMember) {
		s.role, s.cues = roleMember, s.cues|cueMember
		return
	}
	s.role, s.cues = rolePart, s.cues|terms&cuesOfCondition
}

// undercuts reports whether an option is another's product, made cheaper by a condition.
func (o option) undercuts(plain option) bool {
	switch {
	case !o.terms.has(cuesOfCondition) || plain.terms.has(cuesOfCondition):
		return false
	case o.price.currency != plain.price.currency || o.price.minor >= plain.price.minor || o.price.minor*5 < plain.price.minor*2:
		return false
	case o.terms&cuesOfCondition == cueNet:
		return plain.terms.has(cueGross) && plain.price.minor*100 <= o.price.minor*130
	case plain.terms.has(cueOnce):
		return plain.box.first-o.box.end <= maxOptionRuns && o.box.first-plain.box.end <= maxOptionRuns
	case o.terms.has(cuePerk) && !o.terms.has(cueSubscription):
		return false
	}
	return plain.role == rolePrice && !plain.cues.has(cueList) && areAlike(o.box, plain.box)
}

func (v *view) optionsAmong(all []*shown) (options []option) {
	asked := slices.DeleteFunc(slices.Clone(all), func(s *shown) bool {
		return s.role != rolePrice && s.role != roleMember || s.bare || s.region.has(cueOthers|cueChrome)
	})
	if !slices.ContainsFunc(asked, func(s *shown) bool { return s.price != asked[0].price }) {
		return nil
	}
	for i, s := range asked {
		near := asked[max(i-maxOptionGap, 0):min(i+maxOptionGap+1, len(asked))]
		b := v.shared(s.first, s.last)
		for b.parent != nil && b.parent.size() <= maxOptionRuns && !b.parent.holds(v.title) && !holdsRival(b.parent, s, near) {
			b = b.parent
		}
		if b.size() <= maxOptionRuns && !holdsRival(b, s, near) {
			options = append(options, option{shown: s, box: b, terms: v.termsIn(b)})
		}
	}
	return options
}

func holdsRival(b *box, s *shown, near []*shown) bool {
	return slices.ContainsFunc(near, func(other *shown) bool {
		return other.price != s.price && b.holds(other.first) && !other.cues.has(cueUnit)
	})
}

// termsIn reads an option's words or, if they set no terms, its names.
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
	return terms & (cuesOfCondition | cueGross | cuePerk)
}

// quantityIn gives cueSpecial for words such as "when you buy 3" or "3+ items", and cueOnce for the same of one piece.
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
			switch isQuantity := following.has(cueAtLeast) || counted && (following.has(cueEach) || !meaning.has(cueFrom)); {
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

// maxQuantity is the largest number that is taken for a count of pieces.
const maxQuantity = 1000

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
