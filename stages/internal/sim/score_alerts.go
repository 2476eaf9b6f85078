package sim

import (
	"slices"
	"time"
)

// The kinds of glitch.
const (
	deepGlitch = iota
	largeGlitch
	smallGlitch
	fareGlitch
	glitchKinds
)

// A product's glitch is deep or large if it shows less than these percentages of the true price.
const (
	deepGlitchPercent  = 20
	largeGlitchPercent = 60
)

// faultSet holds the distinct faults behind some pages.
type faultSet struct {
	// glitches gives the product of each glitch.
	glitches  map[*glitch]int
	breakages []*breakage
}

func (f *faultSet) add(product int, shown page) {
	switch {
	case shown.breakage != nil:
		if shown.price != 0 && !slices.Contains(f.breakages, shown.breakage) {
			f.breakages = append(f.breakages, shown.breakage)
		}
	case shown.glitch != nil:
		if f.glitches == nil {
			f.glitches = map[*glitch]int{}
		}
		f.glitches[shown.glitch] = product
	}
}

// scoreAlerts counts the false alerts that the watchers of a product got, or those of a route with so many fares.
func (s *scorer) scoreAlerts(first, count int) {
	var read, alerted, unflagged faultSet
	for id := first; id < first+count; id++ {
		for _, run := range s.readings[id] {
			read.add(id, run.page)
		}
	}
	alerts := s.alertsOf(s.products[first].firstWatch, s.products[first].endWatch)
	for i, alert := range alerts {
		shown := s.sourceOf(alert)
		alerted.add(alert.product, shown)
		if !alert.mayBeError {
			unflagged.add(alert.product, shown)
		}
		if shown.swap != nil {
			s.Swapped++
		}
		if shown.soldOut || s.pageReadBy(alert.product, alert.sentAt).soldOut {
			s.SoldOut++
		}
		if shown.isTrue() {
			s.scoreTrueAlert(alert, alerts[:i])
		}
	}
	s.countGlitches(read, &s.GlitchesRead)
	s.countGlitches(alerted, &s.GlitchesAlerted)
	s.MisreadsRead += len(read.breakages)
	s.MisreadsAlerted += len(unflagged.breakages)
	s.MisreadsFlagged += len(alerted.breakages) - len(unflagged.breakages)
}

func (s *scorer) countGlitches(faults faultSet, counts *[glitchKinds]int) {
	for g, id := range faults.glitches {
		switch truth := s.products[id].truthAt(g.from).price; {
		case s.products[id].shop == s.airline:
			counts[fareGlitch]++
		case isUnder(g.price, deepGlitchPercent, truth):
			counts[deepGlitch]++
		case isUnder(g.price, largeGlitchPercent, truth):
			counts[largeGlitch]++
		default:
			counts[smallGlitch]++
		}
	}
}

// scoreTrueAlert counts what can be wrong with an alert whose price was real.
func (s *scorer) scoreTrueAlert(alert sentAlert, earlier []sentAlert) {
	p := &s.products[alert.product]
	if now := p.truthAt(alert.sentAt); now.soldOut || now.price > alert.price {
		s.Stale++
	}
	if len(earlier) > 0 && s.repeats(earlier[len(earlier)-1], alert) {
		s.Repeated++
	}
	isDrop := s.watches[alert.watch].target == anyDrop
	if isDrop && s.sourceOf(alert).seller == 0 && p.isUsual(alert.price, alert.readAt) {
		s.UsualPrice++
	}
}

// isUsual reports whether a product could be had at a price or less for most of the week before its current period.
func (p *product) isUsual(price int64, at moment) bool {
	current := p.periodAt(at)
	end := p.truth[current].from
	start := max(end-week, 0)
	var cheapFor time.Duration
	for i, period := range p.truth[:current] {
		if !period.soldOut && period.seller == 0 && period.price <= price {
			cheapFor += max(p.truth[i+1].from-max(period.from, start), 0)
		}
	}
	return 2*cheapFor > end-start
}

// repeats reports whether an alert is no better than its watch's last, though the deal never ended in between.
// Another date's fare is another deal.
func (s *scorer) repeats(last, alert sentAlert) bool {
	if alert.watch != last.watch || alert.product != last.product {
		return false
	}
	if !isOver(alert.price, refirePercent, last.price) || !s.sourceOf(last).isTrue() {
		return false
	}
	p := &s.products[alert.product]
	between := p.truth[p.periodAt(last.readAt) : p.periodAt(alert.sentAt)+1]
	return !slices.ContainsFunc(between, func(period period) bool {
		return s.watches[alert.watch].isRearmedBy(period.price, last.price)
	})
}
