package sim

// dealsOf gives a watch's deals: the spans in which its product can really be bought at a price that it wants.
// Drops are the product's dropDeals, which all its watches share.
func dealsOf(p *product, w watch, drops []span) []span {
	if w.target == anyDrop {
		return drops
	}
	return targetDeals(p, w)
}

// targetDeals gives the spans at or under a watch's target. Another counts only after the watch has re-armed.
func targetDeals(p *product, w watch) []span {
	var deals []span
	meetsTarget := func(o offer) bool { return o.price <= w.target }
	isArmed := true
	for i, period := range p.truth {
		if period.soldOut {
			continue
		}
		if isArmed && meetsTarget(period.offer) {
			deals = append(deals, p.spanWhile(i, meetsTarget))
			isArmed = false
		}
		isArmed = isArmed || w.isRearmedBy(period.price, 0)
	}
	return deals
}

// dropDeals gives the falls that anyone would call a drop: by the shop itself, to over a tenth under every earlier
// price, once there are three days of history.
func dropDeals(p *product) []span {
	var deals []span
	low := p.truth[0].price
	for i, period := range p.truth {
		if period.soldOut || period.seller != 0 {
			continue
		}
		if period.from > promisedHistory && isUnder(period.price, bigDropPercent, low) && p.truth[i-1].seller == 0 {
			holds := func(o offer) bool { return o.seller == 0 && o.price <= period.price }
			deals = append(deals, p.spanWhile(i, holds))
		}
		low = min(low, period.price)
	}
	return deals
}

// spanWhile gives the span from one of a product's periods on, for as long as it is in stock and its offer holds.
func (p *product) spanWhile(from int, holds func(offer) bool) span {
	for _, period := range p.truth[from:] {
		if period.soldOut || !holds(period.offer) {
			return span{p.truth[from].from, period.from}
		}
	}
	return span{p.truth[from].from, horizon}
}
