package sim

import (
	"slices"
	"time"
)

// recoveryTime is how long after a disturbance a product may go unchecked.
// Its next check may be a failed check's retry, or wait its turn among a whole shop's.
const recoveryTime = time.Hour

// scoreDeals counts the deals that a product's watches wanted, and those that they were sent or owed.
func (s *scorer) scoreDeals(id int) {
	p := &s.products[id]
	drops := dropDeals(p)
	for watchID := p.firstWatch; watchID < p.endWatch; watchID++ {
		watch := s.watches[watchID]
		alerts := s.alertsOf(watchID, watchID+1)
		for _, deal := range dealsOf(p, watch, drops) {
			priceBefore := p.truthAt(max(deal.from-1, 0)).price
			wasSent := s.scoreDeal(&s.Tiers[s.tierOf(id, priceBefore)], deal, alerts)
			if len(p.shop.products) <= maxHouseholdProducts {
				s.scoreDeal(&s.Households, deal, alerts)
			}
			if !s.isOwed(watch, deal, alerts) {
				continue
			}
			s.Owed++
			if !wasSent {
				s.Missed++
			}
		}
	}
}

func (s *scorer) scoreFareDeals(r route) {
	first := &s.products[r.firstFare]
	cheapest := s.cheapestOf(r)
	drops := dropDeals(cheapest)
	for watchID := first.firstWatch; watchID < first.endWatch; watchID++ {
		for _, deal := range dealsOf(cheapest, s.watches[watchID], drops) {
			s.scoreDeal(&s.Fares, deal, s.alertsOf(watchID, watchID+1))
		}
	}
}

// scoreDeal adds a deal to a score, with its delay if one of the watch's alerts was of it.
func (s *scorer) scoreDeal(score *DealScore, deal span, alerts []sentAlert) (wasSent bool) {
	score.Deals++
	at := slices.IndexFunc(alerts, func(alert sentAlert) bool {
		return alert.sentAt >= deal.from && deal.has(alert.readAt) && s.sourceOf(alert).isTrue()
	})
	if at < 0 {
		return false
	}
	score.Delays = append(score.Delays, alerts[at].sentAt-deal.from)
	return true
}

// isOwed reports whether the tracker read a deal that was new to a watch, and that then outlasted every wait.
func (s *scorer) isOwed(w watch, deal span, alerts []sentAlert) bool {
	readings := s.readings[w.product]
	first := slices.IndexFunc(readings, func(run readingRun) bool {
		return deal.has(run.first) && run.isTrue() && !run.isConverted
	})
	if first < 0 {
		return false
	}
	found, before := readings[first], readings[:first]
	if w.target == anyDrop && !endsWithOwnPrice(before) {
		return false
	}
	// Every deal is taken to be held for as long as it may be.
	dueAt := s.undisturbedUntil(w.product, found.first, promisedHold+promisedDelivery)
	if earlier := firstWhere(alerts, func(alert sentAlert) bool { return alert.readAt >= deal.from }); earlier > 0 {
		last := alerts[earlier-1]
		if isOver(found.price, refirePercent, last.price) && !readRearming(w, last, before) {
			return false
		}
		dueAt = max(dueAt, last.sentAt+promisedDebounce)
	}
	isWrong := func(alert sentAlert) bool { return deal.has(alert.readAt) && !s.sourceOf(alert).isTrue() }
	if slices.ContainsFunc(alerts, isWrong) {
		return false // A wrong price was sent in its place. That is counted as such, and starts the watch's limits.
	}
	return s.sendableAt(w, dueAt+promisedDelivery)+promisedDelivery < deal.to
}

// sendableAt gives the first time from one on at which the user's limits allow a message and the product
// can be checked. One wait can run into the other.
func (s *scorer) sendableAt(w watch, at moment) moment {
	for {
		next := s.undisturbedUntil(w.product, s.allowedAt(w.user, at), 0)
		if next == at {
			return at
		}
		at = next
	}
}

// endsWithOwnPrice reports whether the last price that was read is the shop's own.
// After another seller's price, the next is a first price and no drop.
func endsWithOwnPrice(readings []readingRun) bool {
	for _, run := range slices.Backward(readings) {
		if run.seller != 0 || (run.isTrue() && !run.soldOut) {
			return run.seller == 0
		}
	}
	return false
}

// readRearming reports whether the tracker read the end of a watch's last deal, for long enough to accept it.
func readRearming(w watch, last sentAlert, readings []readingRun) bool {
	// Without a target, a deal ends only back at the price before the drop.
	var beforeDrop int64
	if w.target == anyDrop {
		for _, run := range readings {
			if run.first < last.readAt-time.Millisecond && run.isTrue() && !run.soldOut && run.price > last.price {
				beforeDrop = run.price
			}
		}
	}
	return slices.ContainsFunc(readings, func(run readingRun) bool {
		lasted := run.first > last.readAt && run.last-run.first >= promisedRise
		isReal := run.isTrue() && !run.isConverted && !run.soldOut
		return lasted && isReal && run.price >= beforeDrop && w.isRearmedBy(run.price, last.price)
	})
}

// undisturbedUntil gives the end of the first span of some length, from a time on,
// in which a product could be read and its price accepted.
func (s *scorer) undisturbedUntil(id int, from moment, length time.Duration) moment {
	for {
		next := s.skipDisturbances(id, from, length)
		if next == from {
			return from + length
		}
		from = next
	}
}

// skipDisturbances goes through a product's disturbances once, and moves a span past each that it overlaps.
// It gives the span's new beginning.
func (s *scorer) skipDisturbances(id int, from moment, length time.Duration) moment {
	skip := func(disturbance span) {
		disturbance.to += recoveryTime
		if disturbance.overlaps(span{from, from + length + 1}) {
			from = disturbance.to
		}
	}
	p := &s.products[id]
	for _, spans := range [...][]span{p.shop.throttles, p.shop.outages, p.pageEvents.unreadable()} {
		for _, disturbance := range spans {
			skip(disturbance)
		}
	}
	// After a pause all of a shop may have to be read again, which takes a large shop longer than recoveryTime.
	rereading := max(time.Duration(len(p.shop.products))*time.Second/promisedRate-recoveryTime, 0)
	for _, pause := range s.pauses[p.shop] {
		skip(span{pause.from, pause.to + rereading})
	}
	for _, b := range p.shop.breakages {
		if b.affects(id) {
			skip(b.span)
		}
	}
	for _, g := range p.glitches {
		skip(g.span)
	}
	return from
}

// allowedAt gives the first time from one on at which a user's limits allow a message.
func (s *scorer) allowedAt(user int, at moment) moment {
	sent := s.messages[user]
	sent = sent[:firstWhere(sent, func(sentAt moment) bool { return sentAt > at })]
	if len(sent) == 0 {
		return at
	}
	last := sent[len(sent)-1]
	year, month, date := timeOf(last).In(s.zones[user]).Date()
	midnight := momentOf(time.Date(year, month, date, 0, 0, 0, 0, s.zones[user]).UnixMilli())
	if len(sent) >= promisedCap && sent[len(sent)-promisedCap] >= midnight {
		return max(at, midnight+day+promisedMorning)
	}
	return max(at, last+promisedGap)
}
