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

// candidatesOf lists the contenders, and then the amounts that were taken for something else than the price.
func candidatesOf(ranked []*contender, winner *contender, heard []testimony, text []*shown) (list []Candidate) {
	for _, e := range ranked {
		origin, evidence := e.source()
		list = append(list, Candidate{
			Price: e.price.String(), Role: rolePrice.String(), Origin: origin, Evidence: evidence,
			Score: e.score, Chosen: e == winner, Why: strings.Join(e.reasons, ", "),
		})
	}
	for _, t := range heard {
		for _, q := range t.others {
			list = append(list, Candidate{Price: q.price.String(), Role: q.role.String(), Origin: q.origin, Evidence: q.cite(), Why: "is marked up as not the price"})
		}
	}
	text = slices.SortedStableFunc(slices.Values(text), func(a, b *shown) int { return cmp.Compare(b.score, a.score) })
	for _, s := range text {
		if s.role != rolePrice && s.score > 0 {
			list = append(list, Candidate{Price: s.price.String(), Role: s.role.String(), Origin: Visible, Evidence: s.cite(), Why: s.objection()})
		}
	}
	return list[:min(len(list), maxCandidates)]
}

var objections = []struct {
	cue  cue
	text string
}{
	{cueStruck, "is struck through"}, {cueSaving, "is a saving"}, {cueFee, "is a fee or a threshold"}, {cueInstalment, "is an instalment"},
	{cueUnit | cueMeasure, "is per unit"}, {cueUsed, "is another offer, or a conversion"}, {cueMember, "needs a membership or coupon"}, {cueNet, "leaves out tax"},
	{cueSpecial, "is for another quantity, buyer or time"},
}

// objection says why an amount is not the price.
func (s *shown) objection() string {
	for _, o := range objections {
		if s.cues.has(o.cue) {
			return o.text
		}
	}
	return "is a former or recommended price"
}
