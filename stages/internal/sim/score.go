package sim

import (
	"cmp"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
)

const tiers = polling.Hot + 1

// Score is how a tracker did, in one world or several.
type Score struct {
	Worlds, Alerts int

	// GlitchesRead and GlitchesAlerted count, by kind, the glitches that were read and those that anybody was sent.
	GlitchesRead, GlitchesAlerted [glitchKinds]int
	// The misreads count a product once for each breakage.
	// A misread price that was sent only as a possible error counts as flagged, not as alerted.
	MisreadsRead, MisreadsAlerted, MisreadsFlagged int

	// SoldOut counts the alerts of an item that was read as sold out.
	SoldOut int
	// Repeated counts the alerts of a deal that the watch had been sent already.
	Repeated int
	// Stale counts the alerts of a true price that had ended, unseen, by the time that they were sent.
	Stale int
	// Swapped counts the alerts of another product's price.
	Swapped int
	// UsualPrice counts the alerts of a "drop" to what the product usually costs.
	UsualPrice int

	Breakages, BreakagesPaused int
	// FalsePauses counts the pauses that began while the shop's parser was sound.
	FalsePauses int

	// Owed counts the deals that were read and outlasted every wait, and Missed those of them that were never sent.
	Owed, Missed int
	// Falls counts the plausible falls that outlasted promisedHold, and SlowFalls those of them not accepted by then.
	Falls, SlowFalls int

	// Tiers are of products, and include those of households.
	Tiers             [tiers]DealScore
	Households, Fares DealScore

	// QuietFetches and SaleFetches are sums over each week.
	QuietFetches, SaleFetches int
	// PeakRate is the most requests to a shop in a second.
	PeakRate int
}

// DealScore counts the real deals of some items, once for each watch that wanted a deal.
type DealScore struct {
	Deals int
	// Delays are from the change of price to the message, for each deal that was sent.
	Delays []time.Duration
}

// Add takes in the result of another world.
func (r *Result) Add(other Result) {
	r.Ours.add(other.Ours)
	r.Naive.add(other.Naive)
}

func (s *Score) add(other Score) {
	s.Worlds += other.Worlds
	s.Alerts += other.Alerts
	for kind := range glitchKinds {
		s.GlitchesRead[kind] += other.GlitchesRead[kind]
		s.GlitchesAlerted[kind] += other.GlitchesAlerted[kind]
	}
	s.MisreadsRead += other.MisreadsRead
	s.MisreadsAlerted += other.MisreadsAlerted
	s.MisreadsFlagged += other.MisreadsFlagged
	s.SoldOut += other.SoldOut
	s.Repeated += other.Repeated
	s.Stale += other.Stale
	s.Swapped += other.Swapped
	s.UsualPrice += other.UsualPrice
	s.Breakages += other.Breakages
	s.BreakagesPaused += other.BreakagesPaused
	s.FalsePauses += other.FalsePauses
	s.Owed += other.Owed
	s.Missed += other.Missed
	s.Falls += other.Falls
	s.SlowFalls += other.SlowFalls
	for tier, part := range other.Tiers {
		s.Tiers[tier].add(part)
	}
	s.Households.add(other.Households)
	s.Fares.add(other.Fares)
	s.QuietFetches += other.QuietFetches
	s.SaleFetches += other.SaleFetches
	s.PeakRate = max(s.PeakRate, other.PeakRate)
}

func (d *DealScore) add(other DealScore) {
	d.Deals += other.Deals
	d.Delays = append(d.Delays, other.Delays...)
}

// scorer compares a record with the truth.
type scorer struct {
	*world
	*record
	Score
}

func score(w *world, r *record) Score {
	s := &scorer{world: w, record: r}
	s.Score = Score{
		Worlds:       1,
		Alerts:       len(r.alerts),
		QuietFetches: r.quietFetches,
		SaleFetches:  r.saleFetches,
		PeakRate:     r.peakRate,
	}
	s.tidyRecord()
	for _, shop := range w.shops {
		s.scorePauses(shop)
		for _, id := range shop.products {
			s.scoreAlerts(id, 1)
			s.scoreDeals(id)
			s.scoreFalls(id)
		}
	}
	for _, route := range w.routes {
		s.scoreAlerts(route.firstFare, datesPerRoute)
		s.scoreFareDeals(route)
	}
	return s.Score
}

// tidyRecord sorts the messages and alerts, and puts every alert's price into one currency so that they compare.
func (s *scorer) tidyRecord() {
	for user, times := range s.messages {
		slices.Sort(times)
		s.messages[user] = slices.Compact(times)
	}
	slices.SortFunc(s.alerts, func(a, b sentAlert) int {
		return cmp.Or(cmp.Compare(a.watch, b.watch), cmp.Compare(a.sentAt, b.sentAt))
	})
	for i, alert := range s.alerts {
		if s.sourceOf(alert).isConverted {
			s.alerts[i].price = s.products[alert.product].truthAt(alert.readAt).price
		}
	}
}

// alertsOf gives the alerts of a range of watches.
func (s *scorer) alertsOf(firstWatch, endWatch int) []sentAlert {
	rest := s.alerts[firstWhere(s.alerts, func(alert sentAlert) bool { return alert.watch >= firstWatch }):]
	return rest[:firstWhere(rest, func(alert sentAlert) bool { return alert.watch >= endWatch })]
}

// scorePauses counts a shop's pauses that had no breakage, and its breakages that had a pause.
func (s *scorer) scorePauses(shop *shop) {
	// Evidence counts for this long, so a pause may come that long after a breakage.
	const evidenceLife = time.Hour
	for _, pause := range s.pauses[shop] {
		isCause := func(b breakage) bool { return span{b.from, b.to + evidenceLife}.has(pause.from) }
		if !slices.ContainsFunc(shop.breakages, isCause) {
			s.FalsePauses++
		}
	}
	if len(shop.products) == 1 {
		return // With one product, nothing distinguishes a breakage from a real change of price.
	}
	for _, b := range shop.breakages {
		s.Breakages++
		if slices.ContainsFunc(s.pauses[shop], b.overlaps) {
			s.BreakagesPaused++
		}
	}
}
