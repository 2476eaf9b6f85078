package extract

import (
	"cmp"
	"slices"
	"strings"
)

// maxCandidates bounds the list, which a page of many products would swamp.
const maxCandidates = 20

// Candidate is an amount that was weighed, for people who ask why a price was chosen.
type Candidate struct {
	// Price is such as "19.99 EUR".
	Price string
	// Role is what the amount was taken for, such as "price", "list" or "member".
	Role     string
	Origin   Origin
	Evidence string
	Score    int
	// Chosen marks the winner, and Why says what spoke for or against this one.
	Chosen bool
	Why    string
}

// explain lists the candidates, and then the amounts that were taken for something other than the price.
func (c *choice) explain(winner *candidate) (list []Candidate) {
	for _, ranked := range c.ranked {
		origin, evidence := ranked.source()
		list = append(list, Candidate{
			Price:    ranked.price.String(),
			Role:     rolePrice.String(),
			Origin:   origin,
			Evidence: evidence,
			Score:    ranked.score,
			Chosen:   ranked == winner,
			Why:      strings.Join(ranked.reasons, ", "),
		})
	}
	for _, e := range c.relevant {
		for _, m := range e.others {
			list = append(list, Candidate{
				Price:    m.price.String(),
				Role:     m.role.String(),
				Origin:   m.origin,
				Evidence: m.cite(),
				Why:      "is marked up as not the price",
			})
		}
	}
	bestFirst := func(a, b *textPrice) int { return cmp.Compare(b.score, a.score) }
	for _, s := range slices.SortedStableFunc(slices.Values(c.text), bestFirst) {
		if s.role != rolePrice && s.score > 0 {
			list = append(list, Candidate{
				Price:    s.price.String(),
				Role:     s.role.String(),
				Origin:   Visible,
				Evidence: s.cite(),
				Why:      s.rejectionReason(),
			})
		}
	}
	return list[:min(len(list), maxCandidates)]
}

var rejectionReasons = []struct {
	cue  cue
	text string
}{
	{cueStruck, "is struck through"},
	{cueSaving, "is a saving"},
	{cueFee, "is a fee or a threshold"},
	{cueInstalment, "is an instalment"},
	{cueUnit | cueMeasure, "is per unit"},
	{cueUsed, "is another offer, or a conversion"},
	{cueMember, "needs a membership or coupon"},
	{cueNet, "leaves out tax"},
	{cueSpecial, "is for another quantity, buyer or time"},
}

// rejectionReason says why an amount is not the price.
func (s *textPrice) rejectionReason() string {
	for _, o := range rejectionReasons {
		if s.cues.has(o.cue) {
			return o.text
		}
	}
	return "is a former or recommended price"
}
