package sim

import (
	"cmp"
	"slices"
	"time"
)

// The scorer has the promises written out for itself, so that a fault in the rules cannot excuse itself.
const (
	promisedHold     = 10 * time.Minute
	promisedDeepHold = 30 * time.Minute
	promisedDebounce = 4 * time.Hour
	promisedGap      = 10 * time.Minute
	promisedCap      = 3
	// promisedDelivery is the time from a confirmed drop to its message.
	promisedDelivery = 2 * time.Minute
	promisedRate     = 5
)

// Score is how a tracker did, in one world or several.
type Score struct {
	Worlds, Notifications int
	// Glitches are by their kind: those that were read, and those that somebody was told of.
	GlitchesRead, GlitchesTold [glitchKinds]int
	// SoldOut and Repeated count notifications, and so does Stale: a true price that had gone, unseen, when it was sent.
	SoldOut, Repeated, Stale int
	// Misreads count a product once for each breakage.
	MisreadsRead, MisreadsTold int
	Breakages, BreakagesPaused int
	// FalsePauses began while the shop's parser was sound.
	FalsePauses int
	// Owed counts the deals that were seen and outlasted every wait; Missed, those of them never told.
	Owed, Missed int
	Tiers        [tiers]TierScore
	// QuietFetches is the sum over the first weeks; PeakRate, the most requests to a shop in a second.
	QuietFetches, PeakRate int
}

// TierScore is of the real deals, one for each watch that wanted it.
type TierScore struct {
	Deals int
	// Delays are from the change to the message, for each deal that was told.
	Delays []time.Duration
}

// The kinds of glitch.
const (
	withinHold = iota
	pastHold
	tooShallow
	// unseenDepth would be withinHold, had the tracker read the true price just before it.
	unseenDepth
	glitchKinds
)

// scorer compares a record with the truth.
type scorer struct {
	*world
	*record
	Score
	// messages holds each user's times, in order.
	messages [][]moment
}

func score(w *world, r *record) Score {
	s := &scorer{world: w, record: r, messages: make([][]moment, len(w.zones))}
	s.Worlds, s.Notifications, s.QuietFetches, s.PeakRate = 1, len(r.notices), r.quietFetches, r.peakRate
	for _, n := range r.notices {
		user := w.watches[n.watch].user
		s.messages[user] = append(s.messages[user], n.sentAt)
	}
	for user, times := range s.messages {
		slices.Sort(times)
		s.messages[user] = slices.Compact(times)
	}
	slices.SortFunc(r.notices, func(a, b notice) int { return cmp.Or(cmp.Compare(a.watch, b.watch), cmp.Compare(a.sentAt, b.sentAt)) })
	for id := range w.products {
		s.scoreProduct(id)
	}
	for _, shop := range w.shops {
		s.scorePauses(shop)
	}
	return s.Score
}

func (s *scorer) noticesOf(firstWatch, endWatch int) []notice {
	rest := s.notices[firstWhere(s.notices, func(n notice) bool { return n.watch >= firstWatch }):]
	return rest[:firstWhere(rest, func(n notice) bool { return n.watch >= endWatch })]
}

// faults are the distinct ones behind some pages of one product.
type faults struct {
	glitches  []*glitch
	breakages []*breakage
}

func (f *faults) add(shown page) {
	switch {
	case shown.breakage != nil:
		if shown.price != 0 && !slices.Contains(f.breakages, shown.breakage) {
			f.breakages = append(f.breakages, shown.breakage)
		}
	case shown.glitch != nil && !slices.Contains(f.glitches, shown.glitch):
		f.glitches = append(f.glitches, shown.glitch)
	}
}

func (s *scorer) count(id int, f faults, glitches *[glitchKinds]int, misreads *int) {
	for _, g := range f.glitches {
		glitches[s.kindOf(id, g)]++
	}
	*misreads += len(f.breakages)
}

// kindOf judges a glitch by the true price, and then by the last true price that was read.
func (s *scorer) kindOf(id int, g *glitch) int {
	truth := s.products[id].truthAt(g.from)
	kind := g.kindUnder(truth.price)
	if kind != withinHold {
		return kind
	}
	known := 2 * g.price // A first price has the ordinary hold.
	for _, r := range s.readings[id][:s.readingAt(id, g.from-1)+1] {
		if r.isTrue() {
			if known = r.price; r.seller != truth.seller {
				known = max(known, 2*g.price)
			}
		}
	}
	if g.kindUnder(known) != withinHold {
		return unseenDepth
	}
	return withinHold
}

func (g *glitch) kindUnder(price int64) int {
	switch length := g.to - g.from; {
	case g.price*100 >= price*60:
		return tooShallow
	case length < promisedHold, g.price*10 < price && length < promisedDeepHold:
		return withinHold
	default:
		return pastHold
	}
}

func (s *scorer) scoreProduct(id int) {
	p := &s.products[id]
	var read, told faults
	for _, reading := range s.readings[id] {
		read.add(reading.page)
	}
	notices := s.noticesOf(p.firstWatch, p.endWatch)
	for i, n := range notices {
		shown := s.sourceOf(n)
		told.add(shown)
		if shown.soldOut || s.readings[id][s.readingAt(id, n.sentAt)].soldOut {
			s.SoldOut++
		}
		if !shown.isTrue() {
			continue
		}
		if now := p.truthAt(n.sentAt); now.soldOut || now.price > n.price {
			s.Stale++
		}
		if i > 0 && notices[i-1].watch == n.watch && s.repeats(notices[i-1], n) {
			s.Repeated++
		}
	}
	s.count(id, read, &s.GlitchesRead, &s.MisreadsRead)
	s.count(id, told, &s.GlitchesTold, &s.MisreadsTold)
	s.scoreDeals(id)
}

// sourceOf gives the page that a notice came from.
func (s *scorer) sourceOf(n notice) page {
	id := s.watches[n.watch].product
	return s.readings[id][s.readingAt(id, n.seenAt)].page
}

// repeats reports whether a notice is no better than the last, though the deal never ended in between.
func (s *scorer) repeats(last, n notice) bool {
	if n.price*100 <= last.price*98 || !s.sourceOf(last).isTrue() {
		return false
	}
	watch := s.watches[n.watch]
	p := &s.products[watch.product]
	return !slices.ContainsFunc(p.truth[p.periodAt(last.seenAt):p.periodAt(n.sentAt)+1], func(between period) bool {
		return watch.isRearmedBy(between.price, last.price)
	})
}

func (w watch) isRearmedBy(price, told int64) bool {
	if w.target == anyDrop {
		return price*100 >= told*102
	}
	return price*100 >= w.target*102
}

func (s *scorer) scorePauses(shop *shop) {
	// Evidence counts for an hour, so a pause may come that long after the fault.
	explains := func(b breakage, pause span) bool { return span{b.from, b.to + time.Hour}.has(pause.from) }
	for _, pause := range s.pauses[shop] {
		if !slices.ContainsFunc(shop.breakages, func(b breakage) bool { return explains(b, pause) }) {
			s.FalsePauses++
		}
	}
	for _, b := range shop.breakages {
		if s.Breakages++; slices.ContainsFunc(s.pauses[shop], b.overlaps) {
			s.BreakagesPaused++
		}
	}
}
