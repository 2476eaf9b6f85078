package sim

import "slices"

// scoreWaits finds the falls of under 80% that lasted, and were not believed within the promised time of their first reading.
// A fall is measured from the last price that was believed.
func (s *scorer) scoreWaits(id int) {
	if s.beliefs == nil {
		return
	}
	p, beliefs := &s.products[id], s.beliefs[id]
	for _, seen := range s.readings[id] {
		next := firstWhere(beliefs, func(b belief) bool { return b.at >= seen.first })
		if next == 0 || !seen.isTrue() || seen.soldOut || seen.price >= beliefs[next-1].price || seen.price*5 <= beliefs[next-1].price {
			continue
		}
		wait := span{seen.first, seen.first + promisedHold}
		if wait.to >= horizon || p.periodAt(wait.from) != p.periodAt(wait.to) || s.undisturbed(id, wait.from, promisedHold) != wait.to {
			continue
		}
		s.Falls++
		if !slices.ContainsFunc(beliefs[next:], func(b belief) bool { return b.price == seen.price && b.at <= wait.to }) {
			s.SlowFalls++
		}
	}
}
