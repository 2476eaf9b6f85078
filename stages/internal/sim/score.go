package sim

import (
	"cmp"
	"slices"
	"time"
)

// The scorer has the promises written out for itself, so that a fault in the rules cannot excuse itself.
const (
	// promisedHold is the longest that a plausible fall waits, and promisedRise how long a rise takes to count.
	promisedHold     = 30 * time.Minute
	promisedRise     = 10 * time.Minute
	promisedDebounce = 4 * time.Hour
	promisedGap      = 10 * time.Minute
	promisedCap      = 6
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
	// Swapped counts the notifications of another product's price, and Hollow those of a "drop" to the usual price.
	Swapped, Hollow int
	// Misreads count a product once for each breakage. One that was told only as a possible error is MisreadsFlagged.
	MisreadsRead, MisreadsTold, MisreadsFlagged int
	Breakages, BreakagesPaused                  int
	// FalsePauses began while the shop's parser was sound.
	FalsePauses int
	// Owed counts the deals that were seen and outlasted every wait; Missed, those of them never told.
	Owed, Missed int
	// Falls counts the plausible ones that outlasted the promised hold; SlowFalls, those of them not believed by then.
	Falls, SlowFalls int
	// Tiers are of products, and have those of households too.
	Tiers             [tiers]TierScore
	Households, Fares TierScore
	// QuietFetches and SaleFetches are sums over the weeks; PeakRate, the most requests to a shop in a second.
	QuietFetches, SaleFetches, PeakRate int
}

// TierScore is of the real deals, one for each watch that wanted it.
type TierScore struct {
	Deals int
	// Delays are from the change to the message, for each deal that was told.
	Delays []time.Duration
}

// The kinds of glitch.
const (
	deepGlitch = iota
	largeGlitch
	smallGlitch
	fareGlitch
	glitchKinds
)

// scorer compares a record with the truth.
type scorer struct {
	*world
	*record
	Score
}

func score(w *world, r *record) Score {
	s := &scorer{world: w, record: r}
	s.Worlds, s.Notifications = 1, len(r.notices)
	s.QuietFetches, s.SaleFetches, s.PeakRate = r.quietFetches, r.saleFetches, r.peakRate
	for user, times := range s.messages {
		slices.Sort(times)
		s.messages[user] = slices.Compact(times)
	}
	slices.SortFunc(r.notices, func(a, b notice) int { return cmp.Or(cmp.Compare(a.watch, b.watch), cmp.Compare(a.sentAt, b.sentAt)) })
	for i, n := range r.notices {
		if s.sourceOf(n).isConverted {
			r.notices[i].price = w.products[n.product].truthAt(n.seenAt).price // So that it compares with the others.
		}
	}
	for _, shop := range w.shops {
		s.scorePauses(shop)
		for _, id := range shop.products {
			s.scoreNotices(id, 1)
			s.scoreDeals(id)
			s.scoreWaits(id)
		}
	}
	for _, route := range w.routes {
		s.scoreNotices(route.firstFare, datesPerRoute)
		s.scoreFareDeals(route)
	}
	return s.Score
}

func (s *scorer) noticesOf(firstWatch, endWatch int) []notice {
	rest := s.notices[firstWhere(s.notices, func(n notice) bool { return n.watch >= firstWatch }):]
	return rest[:firstWhere(rest, func(n notice) bool { return n.watch >= endWatch })]
}

// faults are the distinct ones behind some pages.
type faults struct {
	glitches  map[*glitch]int
	breakages []*breakage
}

func (f *faults) add(id int, shown page) {
	switch {
	case shown.breakage != nil:
		if shown.price != 0 && !slices.Contains(f.breakages, shown.breakage) {
			f.breakages = append(f.breakages, shown.breakage)
		}
	case shown.glitch == nil:
	case f.glitches == nil:
		f.glitches = map[*glitch]int{shown.glitch: id}
	default:
		f.glitches[shown.glitch] = id
	}
}

func (s *scorer) countGlitches(f faults, counts *[glitchKinds]int) {
	for g, id := range f.glitches {
		switch truth := s.products[id].truthAt(g.from).price; {
		case s.products[id].shop == s.airline:
			counts[fareGlitch]++
		case g.price*100 < truth*20:
			counts[deepGlitch]++
		case g.price*100 < truth*60:
			counts[largeGlitch]++
		default:
			counts[smallGlitch]++
		}
	}
}

// scoreNotices judges what the watchers of a product were told, or of a route with so many fares.
func (s *scorer) scoreNotices(first, count int) {
	var read, told, unwarned faults
	for id := first; id < first+count; id++ {
		for _, seen := range s.readings[id] {
			read.add(id, seen.page)
		}
	}
	notices := s.noticesOf(s.products[first].firstWatch, s.products[first].endWatch)
	for i, n := range notices {
		shown := s.sourceOf(n)
		told.add(n.product, shown)
		if !n.mayBeError {
			unwarned.add(n.product, shown)
		}
		if shown.swap != nil {
			s.Swapped++
		}
		if shown.soldOut || s.readings[n.product][s.readingAt(n.product, n.sentAt)].soldOut {
			s.SoldOut++
		}
		if shown.isTrue() {
			s.scoreTrueNotice(n, notices[:i])
		}
	}
	s.countGlitches(read, &s.GlitchesRead)
	s.countGlitches(told, &s.GlitchesTold)
	s.MisreadsRead += len(read.breakages)
	s.MisreadsTold += len(unwarned.breakages)
	s.MisreadsFlagged += len(told.breakages) - len(unwarned.breakages)
}

func (s *scorer) scoreTrueNotice(n notice, earlier []notice) {
	p := &s.products[n.product]
	if now := p.truthAt(n.sentAt); now.soldOut || now.price > n.price {
		s.Stale++
	}
	if last := len(earlier) - 1; last >= 0 && earlier[last].watch == n.watch && s.repeats(earlier[last], n) {
		s.Repeated++
	}
	if s.watches[n.watch].target == anyDrop && s.sourceOf(n).seller == 0 && p.isUsual(n.price, n.seenAt) {
		s.Hollow++
	}
}

// isUsual reports whether a product could be had at a price or less for most of the week before its current period.
func (p *product) isUsual(price int64, at moment) bool {
	current := p.periodAt(at)
	end := p.truth[current].from
	start, cheap := max(end-week, 0), moment(0)
	for i, period := range p.truth[:current] {
		if !period.soldOut && period.seller == 0 && period.price <= price {
			cheap += max(p.truth[i+1].from-max(period.from, start), 0)
		}
	}
	return 2*cheap > end-start
}

// sourceOf gives the page that a notice came from.
func (s *scorer) sourceOf(n notice) page {
	return s.readings[n.product][s.readingAt(n.product, n.seenAt)].page
}

// repeats reports whether a notice is no better than the last, though the deal never ended in between.
// Another date's fare is another deal.
func (s *scorer) repeats(last, n notice) bool {
	if n.product != last.product || n.price*100 <= last.price*98 || !s.sourceOf(last).isTrue() {
		return false
	}
	p := &s.products[n.product]
	return !slices.ContainsFunc(p.truth[p.periodAt(last.seenAt):p.periodAt(n.sentAt)+1], func(between period) bool {
		return s.watches[n.watch].isRearmedBy(between.price, last.price)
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
	if len(shop.products) == 1 {
		return // Nothing tells its breakage from a real price.
	}
	for _, b := range shop.breakages {
		if s.Breakages++; slices.ContainsFunc(s.pauses[shop], b.overlaps) {
			s.BreakagesPaused++
		}
	}
}
