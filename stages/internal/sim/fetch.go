package sim

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/reading"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/guard"
)

// retryAfter is what a shop asks for with a 429.
const retryAfter = time.Minute

// lane is one shop's queue, budget and guard.
type lane struct {
	queue
	index int
	shop  *shop
	guard *guard.Judge
	load  polling.Load
	// freeAt is when the budget allows the next request.
	freeAt moment
	// lastSecond holds the times of the latest requests.
	lastSecond []moment
}

func (l *lane) nextRequest() moment { return max(l.freeAt, l.nextAt()) }

func (l *lane) isPaused() bool { return l.guard.Health.GetPause() != nil }

// serve does what is due in a lane, and gives the time to come back.
func (t *tracker) serve(l *lane) moment {
	l.guard.Now = timeOf(t.now)
	switch {
	case l.nextRequest() > t.now:
	case l.shop == t.world.airline:
		t.search(l)
	default:
		t.observe(l, t.fetch(l))
	}
	l.guard.Review(l.guard.ToReview(guard.MaxReview))
	t.carryOut(l)
	if wake := l.guard.WakeAt(); !wake.IsZero() {
		return min(l.nextRequest(), momentOf(wake.UnixMilli()))
	}
	return l.nextRequest()
}

// fetch checks the product whose turn it is, and schedules its next check.
func (t *tracker) fetch(l *lane) *schemas.Observation {
	t.spend(l)
	id, isUrgent := l.claim(t.now)
	it := &t.items[id]
	check := polling.Check{ItemID: uint64(id), At: l.guard.Now, Urgent: isUrgent, ColdGap: t.plan.ColdGap(l.guard.Name)}
	told := extract.Result{Status: schemas.Status_STATUS_ERROR}
	switch {
	case isDuring(l.shop.storms, t.now):
		l.freeAt = t.now + retryAfter
		check.RetryAt = timeOf(l.freeAt)
	case !isDuring(l.shop.outages, t.now):
		it.memo, told, check.Finding = it.memo.After(t.read(id), reading.Validators{ETag: "any"})
	}
	if check.Finding == polling.First || check.Finding == polling.Changed {
		l.setTier(it, t.world.tierOf(id, told.Offer.GetPrice().GetMinor()))
	}

	check.Tier = it.tier
	pace, due := t.polling.Next(it.pace, check)
	next := momentOf(due.Add(time.Millisecond - 1).UnixMilli())
	it.pace = pace
	l.complete(id, t.now, next, pace.Failures > 0, t.plan.GoesFirst(l.guard.Name, it.tier))
	return &schemas.Observation{
		Item: it.label, ObservedAtMs: l.guard.Now.UnixMilli(), Source: schemas.Source_SOURCE_PAGE, Status: told.Status, Offer: told.Offer,
	}
}

func (l *lane) setTier(it *item, tier polling.Tier) {
	l.load.Items[it.tier]--
	l.load.Items[tier]++
	it.tier = tier
}

func (t *tracker) spend(l *lane) {
	l.freeAt = t.now + t.requestGap
	l.lastSecond = append(slices.DeleteFunc(l.lastSecond, func(at moment) bool { return at <= t.now-time.Second }), t.now)
	t.record.peakRate = max(t.record.peakRate, len(l.lastSecond))
	if t.now < week {
		t.record.quietFetches++
	} else {
		t.record.saleFetches++
	}
}

// read gives what the shop answers.
func (t *tracker) read(id int) extract.Result {
	it, shown := &t.items[id], t.world.pageAt(id, t.now)
	isSame := t.record.read(id, t.now, shown)
	switch {
	case !isSame:
		it.result = shown.result(id)
	case it.lane.shop.answers304 && it.memo.ETag != "":
		return extract.Result{Status: schemas.Status_STATUS_UNCHANGED, About: it.result.About}
	}
	return it.result
}

// tierOf gives the tier of a product at a price.
func (w *world) tierOf(id int, price int64) polling.Tier {
	p := &w.products[id]
	from, to := polling.Near(price)
	first, end := w.watchesWithin(p, from, to)
	return polling.Demand{Watchers: p.endWatch - p.firstWatch, NearTargets: end - first, StoreItems: len(p.shop.products)}.Tier()
}

// observe passes an observation through dedup to the guard.
func (t *tracker) observe(l *lane, observation *schemas.Observation) {
	result, outage := t.patience.Observe(&t.items[observation.GetItem().GetId()].seen, observation, l.guard.Now, l.guard.Now)
	if outage != nil {
		t.outages = append(t.outages, outage)
	}
	switch seen := result.Change.GetObservation(); {
	case t.unguarded && seen != nil:
		l.guard.Out.Prices = append(l.guard.Out.Prices, &schemas.Price{
			Item: seen.GetItem(), Offer: seen.GetOffer(), Source: seen.GetSource(), Verdict: schemas.Verdict_VERDICT_ACCEPTED,
			ObservedAtMs: seen.GetObservedAtMs(), DecidedAtMs: seen.GetObservedAtMs(),
		})
	case t.unguarded:
	case result.Change != nil:
		l.guard.HandleChange(result.Change)
	case result.Check != nil:
		l.guard.HandleCheck(result.Check)
	}
}

// carryOut does what the guard has asked for.
func (t *tracker) carryOut(l *lane) {
	out := l.guard.Out
	l.guard.Out = guard.Output{Edited: out.Edited[:0]}
	for _, recheck := range out.Rechecks {
		l.recheck(int(recheck.ItemID), momentOf(recheck.At.UnixMilli()))
	}
	if out.Sweep {
		l.sweep(t.polling, t.now, func(id int) polling.Tier { return t.items[id].tier })
	}
	ids := l.shop.products
	for i := range min(out.Probe, len(ids)) {
		pick := i + t.dice.IntN(len(ids)-i)
		ids[i], ids[pick] = ids[pick], ids[i]
		l.recheck(ids[i], t.now)
	}
	for _, event := range out.Events {
		switch pauses := t.record.pauses[l.shop]; event.GetAction() {
		case schemas.StoreAction_STORE_ACTION_PAUSE:
			t.record.pauses[l.shop] = append(pauses, span{t.now, never})
		case schemas.StoreAction_STORE_ACTION_RESUME:
			pauses[len(pauses)-1].to = t.now
		default:
		}
	}
	t.applyPrices(out.Prices)
}
