package extract

// textPrice is a figure whose amount and currency are known, with its role and its score.
type textPrice struct {
	*figure
	price price
	role  priceRole
	// cues are what its elements' names and its label say.
	cues cue
	// region is what its surroundings say.
	region cue
	// outOfPlace raises the score that it needs if no markup backs it.
	outOfPlace bool
	// captioned keeps it from overruling markup.
	captioned bool
	scorecard
}

// textPrices gives each amount in the text a role and a score. OthersPrices are those that the markup gives only to
// other products.
func (v *view) textPrices(parser *priceParser, othersPrices map[price]bool) []*textPrice {
	all := v.labelledPrices(parser)
	v.applyTerms(all)
	v.compareNeighbours(all)
	v.scoreAll(all, othersPrices)
	return all
}

// labelledPrices returns the figures that are money, each with the role that its own label gives it.
func (v *view) labelledPrices(parser *priceParser) (all []*textPrice) {
	for i := range v.figures {
		f := &v.figures[i]
		price, ok := parser.parseFigure(f)
		if !ok {
			continue
		}
		s := &textPrice{figure: f, price: price, region: v.surroundings(v.runs[f.last].box), cues: v.namedCues(f)}
		if !s.region.has(cueOthers) {
			s.cues = withLabel(s.cues, v.labelCues(i))
		}
		if !f.bare || s.cues.has(cuePrice) {
			s.role = roleOf(s.cues)
			all = append(all, s)
		}
	}
	return all
}

// compareNeighbours compares each amount with those that are read together with it.
func (v *view) compareNeighbours(all []*textPrice) {
	for i, s := range all {
		for _, other := range window(all, i, maxCompareGap) {
			isSameRegion := !(other.region ^ s.region).has(cueOthers | cueOtherModel)
			if s.distanceTo(other) <= besideRuns && isSameRegion {
				s.compare(other, v.arePaired(s, other))
			}
		}
	}
}

// window returns the i-th element and up to reach elements on each side of it.
func window[T any](all []T, i, reach int) []T { return all[max(i-reach, 0):min(i+reach+1, len(all))] }

// distanceTo counts the runs from one amount to another. It is 1 for neighbours.
func (s *textPrice) distanceTo(other *textPrice) int {
	return max(other.first-s.last, s.first-other.last)
}

// arePaired reports whether two amounts have a box to themselves, or nothing between them.
func (v *view) arePaired(a, b *textPrice) bool {
	furtherRuns := (a.size() - 1) + (b.size() - 1) // Of amounts that are split.
	return a.distanceTo(b) <= 1 || v.commonBox(a.first, b.first).size() <= besideRuns+furtherRuns
}

// withLabel merges the cues of an amount's element names with those of its visible label, which wins a conflict.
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

func roleOf(cues cue) priceRole {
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

// compare settles what only a neighbour can show: "regular price" is a former price only beside a lower one.
func (s *textPrice) compare(other *textPrice, paired bool) {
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
		s.addOnce(pointsReduced, reasonReduced)
	case lower && rival && !other.cues.has(cueNet|cueUnit|cueSpecial) && !other.isNetOf(s):
		s.yieldTo(other, paired)
	}
}

// yieldTo makes an amount a list price, or lowers its score, because a lower one beside it could be the price.
func (s *textPrice) yieldTo(lower *textPrice, paired bool) {
	outranked := lower.cues.has(cueCurrent) || !s.cues.has(cueCurrent)
	mayBeReduction := paired &&
		lower.price.minor*maxReductionRatio > s.price.minor &&
		!lower.cues.has(cueSmall) &&
		(!lower.cues.has(cueFrom) || lower.first <= s.first)
	switch {
	case s.cues.has(cueList) && outranked && lower.price.minor*maxListRatio > s.price.minor,
		mayBeReduction && lower.cues.has(cueCurrent) && !lower.cues.has(cueFrom) && !s.cues.has(cueCurrent|cueGross):
		s.role = roleList
	case mayBeReduction && outranked && !s.cues.has(cueGross):
		s.addOnce(pointsDearer, reasonDearer)
	}
}

// isNetOf reports whether an amount is a higher one without its tax: by its label or, in small type, by a common rate.
func (s *textPrice) isNetOf(gross *textPrice) bool {
	if s.cues.has(cueNet) {
		return gross.price.mayIncludeTaxOn(s.price)
	}
	looksNet := (s.cues.has(cueSmall) || gross.cues.has(cueGross)) && !s.cues.has(cueCurrent|cueGross)
	return looksNet && standardVAT.explain(s.price, gross.price)
}
