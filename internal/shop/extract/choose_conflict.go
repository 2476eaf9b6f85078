package extract

import (
	"slices"
	"strings"
	"unicode"
)

// Markup is often stale, before tax or in another currency. This file settles it against what the page shows.

const (
	// convincing is the score from which the text alone is taken to show the product's price.
	convincing = 60
	// commanding is the score from which it outweighs markup whose price is shown somewhere too.
	commanding = 70
	// outshone is how far under the best amount another must be to count as not shown.
	outshone = 50
)

// findMisnamed finds the markup to which a currency switcher has given the visitor's currency and the shop's own amount, or the reverse.
func (c *contest) findMisnamed(text []*shown) {
	byAmount := map[string]*shown{}
	for _, s := range text {
		if s.role == rolePrice && s.score >= enough && s.Mark != "" {
			byAmount[shortest(s.price.money().Decimal())] = s
		}
	}
	for _, e := range c.ranked {
		if e.shown == nil {
			e.misnamed = byAmount[shortest(e.price.money().Decimal())]
		}
	}
}

// addText adds what the text says of a price, given the one that it shows best.
func (e *contender) addText(headline *shown) {
	switch {
	case e.denied != nil && (e.denied.cues.has(cueStruck) || headline.score >= enough):
		e.countOnce()
		e.add(-40, "is shown as a "+e.denied.role.String()+" price")
	case e.misnamed != nil:
		e.countOnce()
		e.add(-40, "is shown in "+e.misnamed.price.currency)
	case e.shown != nil && e.shown.score > 0 && !e.isOutshoneBy(headline):
		e.score += e.shown.score
		e.reasons = append(e.reasons, e.shown.reasons...)
		if e.quote != nil && e.quote.origin.isWeak() && e.shown.score+20 < headline.score {
			e.add(-15, "is not the price that the page shows best")
		}
	case headline.score < enough || e.quote == nil:
	case headline.score >= enoughWhenSoldOut && headline.isPlain() && lacksTax(e.price, headline.price):
		e.countOnce()
		e.add(-25, "is the price shown, without its tax")
	case !e.quote.origin.isWeak() && e.price.currency == headline.price.currency && !mayBeStale(e.price.minor, headline.price.minor):
		e.add(20, "is too unlike the amount shown, which must be something else")
	case headline.score >= convincing, e.price.minor == 1000*headline.price.minor: // "24,000" may have three places.
		if headline.isPlain() {
			e.countOnce()
		}
		e.add(-15, "is not the price that the page shows")
	}
}

// isOutshoneBy reports whether a price in markup is shown only out of the way, while another has the place of the price.
func (e *contender) isOutshoneBy(headline *shown) bool {
	return e.quote != nil && headline.score >= commanding && headline.isPlain() && e.shown.score+outshone <= headline.score
}

// countOnce takes back what further sources added to a price that the page contradicts. They have their fault from one place.
func (e *contender) countOnce() {
	e.add(min(trustIn(JSONLD)-e.score, 0), "counts once against the page")
}

// isPlain reports whether nothing suggests that an amount is for other terms, or for another variant.
func (s *shown) isPlain() bool {
	return s.Mark != "" && !s.captioned &&
		!s.cues.has(cueNet|cueUnit|cueSpecial|cueFrom) && !s.region.has(cueChoice|cueShelf|cueHidden|cueOtherModel)
}

// isCaptioned reports whether an amount shares a small box with a name before it, as that of an extra does.
func (v *view) isCaptioned(s *shown) bool {
	if s.first == 0 || s.score < enough {
		return false
	}
	caption, both := v.runs[s.first-1].text, v.shared(s.first-1, s.last)
	if both.size() > s.last-s.first+4 || both.holds(v.title) || caption == v.name || markIn(caption) != "" {
		return false
	}
	isLabel := strings.Contains(caption, "%") || textCues.in(words(caption)).has(cuePrice|cueCurrent|cueList)
	return !isLabel && strings.ContainsFunc(caption, unicode.IsLetter)
}

// taxRates are the common rates of tax on goods, in thousandths.
var taxRates = []int64{50, 55, 70, 77, 81, 90, 100, 120, 150, 160, 170, 180, 190, 200, 210, 220, 230, 240, 250, 255, 270}

// lacksTax reports whether one price is another before a common rate of tax, to within rounding.
func lacksTax(net, gross price) bool {
	return net.currency == gross.currency && slices.ContainsFunc(taxRates, func(rate int64) bool {
		gap := net.minor*(1000+rate) - gross.minor*1000
		return -1200 < gap && gap < 1200
	})
}

// mayBeStale reports whether markup could differ so from the shown price by a sale, by tax or by being in hundredths.
func mayBeStale(marked, shown int64) bool {
	return marked <= 3*shown && shown <= 3*marked || marked == 100*shown || 100*marked == shown || marked == 1000*shown || 1000*marked == shown
}
