package sim

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
)

const tiers = polling.Hot + 1

// deal is a stretch in which a product can really be bought at or under a price.
type deal struct {
	span
	limit int64
}

// targetDeals gives the stretches at or under a target. Another counts only after a rise to 2% over it.
func targetDeals(p *product, w watch) []deal {
	var deals []deal
	isArmed := true
	for i, period := range p.truth {
		if isArmed && !period.soldOut && period.price <= w.target {
			deals = append(deals, deal{p.lasting(i, func(o offer) bool { return o.price <= w.target }), w.target})
			isArmed = false
		}
		isArmed = isArmed || (!period.soldOut && w.isRearmedBy(period.price, 0))
	}
	return deals
}

// dropDeals gives the falls that any reading of "any drop" includes: by the shop itself,
// to over a tenth under every earlier price, once there are three days of history.
func dropDeals(p *product) []deal {
	var deals []deal
	low := p.truth[0].price
	for i, period := range p.truth {
		if period.soldOut || period.seller != 0 {
			continue
		}
		if period.from > 3*day+3*time.Hour && period.price*10 < low*9 && p.truth[i-1].seller == 0 {
			deals = append(deals, deal{p.lasting(i, func(o offer) bool { return o.seller == 0 && o.price <= period.price }), period.price})
		}
		low = min(low, period.price)
	}
	return deals
}

// lasting gives the span from a period on, for as long as the product is in stock and its offer holds.
func (p *product) lasting(from int, holds func(offer) bool) span {
	for _, period := range p.truth[from:] {
		if period.soldOut || !holds(period.offer) {
			return span{p.truth[from].from, period.from}
		}
	}
	return span{p.truth[from].from, horizon}
}

// dealsOf gives the deals that a watch wants. Drops are the product's dropDeals.
func dealsOf(p *product, w watch, drops []deal) []deal {
	if w.target == anyDrop {
		return drops
	}
	return targetDeals(p, w)
}

func (s *scorer) scoreDeals(id int) {
	p := &s.products[id]
	drops := dropDeals(p)
	for watchID := p.firstWatch; watchID < p.endWatch; watchID++ {
		watch, notices := s.watches[watchID], s.noticesOf(watchID, watchID+1)
		for _, d := range dealsOf(p, watch, drops) {
			isTold := s.scoreDeal(&s.Tiers[s.tierOf(id, p.truthAt(max(d.from-1, 0)).price)], d, notices)
			if len(p.shop.products) <= 2 {
				s.scoreDeal(&s.Households, d, notices)
			}
			if s.isOwed(watch, d, notices) {
				if s.Owed++; !isTold {
					s.Missed++
				}
			}
		}
	}
}

func (s *scorer) scoreFareDeals(r route) {
	first, cheapest := &s.products[r.firstFare], s.cheapestOf(r)
	drops := dropDeals(cheapest)
	for watchID := first.firstWatch; watchID < first.endWatch; watchID++ {
		for _, d := range dealsOf(cheapest, s.watches[watchID], drops) {
			s.scoreDeal(&s.Fares, d, s.noticesOf(watchID, watchID+1))
		}
	}
}

func (s *scorer) scoreDeal(tier *TierScore, d deal, notices []notice) (isTold bool) {
	tier.Deals++
	told := slices.IndexFunc(notices, func(n notice) bool { return n.sentAt >= d.from && d.has(n.seenAt) && s.sourceOf(n).isTrue() })
	if told >= 0 {
		tier.Delays = append(tier.Delays, notices[told].sentAt-d.from)
	}
	return told >= 0
}

// isOwed reports whether the tracker saw a deal that was news, and which then outlasted every wait.
func (s *scorer) isOwed(w watch, d deal, notices []notice) bool {
	readings := s.readings[w.product]
	first := slices.IndexFunc(readings, func(r stretch) bool { return d.has(r.first) && r.isTrue() && !r.isConverted })
	if first < 0 {
		return false
	}
	seen := readings[first]
	if w.target == anyDrop && !followsOwnPrice(readings[:first]) {
		return false
	}
	dueAt := s.confirmableAt(w.product, seen.first)
	if earlier := firstWhere(notices, func(n notice) bool { return n.seenAt >= d.from }); earlier > 0 {
		last := notices[earlier-1]
		if seen.price*100 > last.price*98 && !sawRearming(w, last, readings[:first]) {
			return false
		}
		dueAt = max(dueAt, last.sentAt+promisedDebounce)
	}
	if slices.ContainsFunc(notices, func(n notice) bool { return d.has(n.seenAt) && !s.sourceOf(n).isTrue() }) {
		return false // A wrong price was told in its place, which is counted as such, and starts the watch's limits.
	}
	// One wait can run into another.
	dueAt += promisedDelivery
	for before := moment(0); before != dueAt; {
		before, dueAt = dueAt, s.undisturbed(w.product, s.allowedAt(w.user, dueAt), 0)
	}
	return dueAt+promisedDelivery < d.to
}

// followsOwnPrice is false after another seller's price, since the next is then a first price and no drop.
func followsOwnPrice(readings []stretch) bool {
	for _, r := range slices.Backward(readings) {
		if r.seller != 0 || (r.isTrue() && !r.soldOut) {
			return r.seller == 0
		}
	}
	return false
}

// sawRearming reports whether the tracker saw the deal that it last told of end, for long enough to believe it.
func sawRearming(w watch, last notice, readings []stretch) bool {
	// Without a target, it ends back at the price before the drop.
	var before int64
	for _, r := range readings {
		if w.target == anyDrop && r.first < last.seenAt-time.Millisecond && r.isTrue() && !r.soldOut && r.price > last.price {
			before = r.price
		}
	}
	return slices.ContainsFunc(readings, func(r stretch) bool {
		isBelieved := r.first > last.seenAt && r.last-r.first >= promisedRise && r.isTrue() && !r.isConverted && !r.soldOut
		return isBelieved && r.price >= before && w.isRearmedBy(r.price, last.price)
	})
}

// confirmableAt gives the end of a hold, were every deal held.
func (s *scorer) confirmableAt(id int, seenAt moment) moment {
	return s.undisturbed(id, seenAt, promisedHold+promisedDelivery)
}

// undisturbed gives the end of the first stretch of some length, from a time on, in which a product could be read and believed.
func (s *scorer) undisturbed(id int, from moment, length time.Duration) moment {
	// After trouble, the next check may be a failed one's retry, or wait its turn among a whole shop's.
	const recovery = time.Hour
	p := &s.products[id]
	// After a pause all of a shop may have to be read again, which takes a large one longer than that at its budget.
	rereading := max(time.Duration(len(p.shop.products))*time.Second/promisedRate-recovery, 0)
	for before := moment(-1); before != from; {
		before = from
		avoid := func(trouble span) {
			if trouble.to += recovery; trouble.overlaps(span{from, from + length + 1}) {
				from = trouble.to
			}
		}
		for _, troubles := range [...][]span{p.shop.storms, p.shop.outages, p.upsets.troubles()} {
			for _, trouble := range troubles {
				avoid(trouble)
			}
		}
		for _, pause := range s.pauses[p.shop] {
			avoid(span{pause.from, pause.to + rereading})
		}
		for _, b := range p.shop.breakages {
			if b.affects(id) {
				avoid(b.span)
			}
		}
		for _, g := range p.glitches {
			avoid(g.span)
		}
	}
	return from + length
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
		return max(at, midnight+day+8*time.Hour)
	}
	return max(at, last+promisedGap)
}
