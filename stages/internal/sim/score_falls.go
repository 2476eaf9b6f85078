package sim

import "slices"

// scoreFalls counts a product's plausible falls that lasted, and those that were not accepted within promisedHold
// of their first reading. A fall is measured from the last price that was accepted.
func (s *scorer) scoreFalls(id int) {
	if s.accepted == nil {
		return
	}
	accepted := s.accepted[id]
	for _, run := range s.readings[id] {
		next := firstWhere(accepted, func(a acceptedPrice) bool { return a.at >= run.first })
		if next == 0 || !isPlausibleFall(run, accepted[next-1].price) {
			continue
		}
		hold := span{run.first, run.first + promisedHold}
		if !s.isSteady(id, hold) {
			continue
		}
		s.Falls++
		isInTime := func(a acceptedPrice) bool { return a.price == run.price && a.at <= hold.to }
		if !slices.ContainsFunc(accepted[next:], isInTime) {
			s.SlowFalls++
		}
	}
}

func isPlausibleFall(run readingRun, from int64) bool {
	return run.isTrue() && !run.soldOut && run.price < from && isOver(run.price, plausiblePercent, from)
}

// isSteady reports whether a product's offer stayed the same throughout a span, and could be read all that time.
func (s *scorer) isSteady(id int, during span) bool {
	p := &s.products[id]
	return during.to < horizon &&
		p.periodAt(during.from) == p.periodAt(during.to) &&
		s.undisturbedUntil(id, during.from, during.to-during.from) == during.to
}
