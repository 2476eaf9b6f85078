package extract

// Markup is often stale, before tax or in another currency. This file checks it against what the page shows.

// findOtherRole finds the candidates that the text shows as a list price, a member price or a part, in a better
// place than it shows them as the price.
func (r *ranking) findOtherRole(text []*textPrice) {
	for _, s := range text {
		c := r.byPrice[s.price]
		if c == nil || s.role == rolePrice || s.score <= scoreForOtherRole {
			continue
		}
		if c.inText == nil || c.inText.score < s.score-marginOtherRole && !c.inText.cues.has(cueOnce) {
			c.inOtherRole = s
		}
	}
}

// findOtherCurrency finds the candidates whose number the text shows only in another currency. A currency switcher
// may leave the markup with the visitor's currency and the shop's own amount, or the reverse.
func (r *ranking) findOtherCurrency(text []*textPrice) {
	byNumber := map[string]*textPrice{}
	for _, s := range text {
		if s.role == rolePrice && s.score >= minScore && s.Symbol != "" {
			byNumber[trimZeros(s.price.money().Decimal())] = s
		}
	}
	for _, c := range r.candidates {
		if c.inText == nil {
			c.inOtherCurrency = byNumber[trimZeros(c.price.money().Decimal())]
		}
	}
}

// scoreText adds what the text says for or against a candidate. Headline is the price that the text shows best.
func (c *candidate) scoreText(headline *textPrice) {
	switch {
	case c.inOtherRole != nil && (c.inOtherRole.cues.has(cueStruck) || headline.score >= minScore):
		c.countOnce()
		c.add(pointsOtherRole, "is shown as a "+c.inOtherRole.role.String()+" price")
	case c.inOtherCurrency != nil:
		c.countOnce()
		c.add(pointsOtherCurrency, "is shown in "+c.inOtherCurrency.price.currency)
	case c.inText != nil && c.inText.score > 0 && !c.isOvershadowedBy(headline):
		c.score += c.inText.score
		c.reasons = append(c.reasons, c.inText.reasons...)
		if c.inMarkup != nil && c.inMarkup.origin.isWeak() && c.inText.score+marginNotShownBest < headline.score {
			c.add(pointsNotShownBest, "is not the price that the page shows best")
		}
	case c.inMarkup != nil && headline.score >= minScore:
		c.scoreUnshown(headline)
	}
}

// scoreUnshown scores a price in markup when the page shows the headline instead.
func (c *candidate) scoreUnshown(headline *textPrice) {
	marked, shown := c.price, headline.price
	isThousandfold := marked.minor == 1000*shown.minor // "24,000" may have three decimals.
	switch {
	case headline.score >= scoreOverNetMarkup && headline.isPlain() && commonTax.explain(marked, shown):
		c.countOnce()
		c.add(pointsLacksTax, "is the price shown, without its tax")
	case !c.inMarkup.origin.isWeak() && marked.currency == shown.currency && !mayBeStale(marked.minor, shown.minor):
		c.add(pointsUnlikeText, "is too unlike the amount shown, which must be something else")
	case headline.score >= scoreOverUnshownMarkup, isThousandfold:
		if headline.isPlain() {
			c.countOnce()
		}
		c.add(pointsNotShown, "is not the price that the page shows")
	}
}

// isOvershadowedBy reports whether a price in markup is shown only out of the way, while the headline is where the
// price belongs.
func (c *candidate) isOvershadowedBy(headline *textPrice) bool {
	isStrong := headline.score >= scoreOverShownMarkup && headline.isPlain()
	return c.inMarkup != nil && isStrong && c.inText.score+marginOvershadowed <= headline.score
}

// countOnce caps a price that the page contradicts at the points of one source. A shop fills all its sources from
// the same field, so their agreement proves nothing.
func (c *candidate) countOnce() {
	c.add(min(pointsSource-c.score, 0), "counts once against the page")
}

// isPlain reports whether nothing suggests that an amount is for other terms, or for another variant.
func (s *textPrice) isPlain() bool {
	return s.Symbol != "" && !s.captioned &&
		!s.cues.has(cueNet|cueUnit|cueSpecial|cueFrom) &&
		!s.region.has(cueChoice|cueCarousel|cueHidden|cueOtherModel)
}

// mayBeStale reports whether a price in markup could be a faulty copy of the shown one: from before a sale, without
// tax, or with its decimal point two or three places off.
func mayBeStale(marked, shown int64) bool {
	low, high := min(marked, shown), max(marked, shown)
	return high <= maxStaleRatio*low || high == 100*low || high == 1000*low
}
