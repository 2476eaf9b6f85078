package sim

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/rules/dedup"
	"github.com/pricetide/pricetide/internal/rules/guard"
	"github.com/pricetide/pricetide/internal/rules/polling"
	"github.com/pricetide/pricetide/schemas"
)

const (
	currency        = "USD"
	foreignCurrency = "EUR"
	// retryAfter is what a shop asks for with a 429.
	retryAfter = time.Minute
	// These are as in the schedule and the guard stage.
	promptRetries = 3
	maxReview     = 2_000
)

var sellers = [...]string{"", "Seller A", "Seller B", "Seller C"}

// lane is one shop's queue, budget and guard.
type lane struct {
	shop        *shop
	guard       *guard.Store
	due, urgent *timers
	// freeAt is when the budget allows the next request.
	freeAt moment
	// lastSecond holds the times of the latest requests.
	lastSecond []moment
}

func (l *lane) nextRequest() moment { return max(l.freeAt, min(l.urgent.next().at, l.due.next().at)) }

func (l *lane) isPaused() bool { return l.guard.Health.GetPause() != nil }

// serve does what is due in a lane, and gives the time to come back.
func (t *tracker) serve(l *lane) moment {
	l.guard.Now = timeOf(t.now)
	if l.nextRequest() <= t.now {
		next := l.urgent.next()
		if next.at > t.now {
			next = l.due.next()
		}
		t.judge(l, dedup.Decide(&t.items[next.id].seen, t.fetch(l, next.id)))
	}
	l.guard.Settle(l.guard.ToReview(maxReview))
	t.carryOut(l)
	if wake := l.guard.WakeAt(); !wake.IsZero() {
		return min(l.nextRequest(), momentOf(wake.UnixMilli()))
	}
	return l.nextRequest()
}

// fetch checks a product, and schedules its next check.
func (t *tracker) fetch(l *lane, id int) *schemas.Observation {
	t.spend(l)
	it := &t.items[id]
	observation := &schemas.Observation{
		Item: it.label, ObservedAtMs: l.guard.Now.UnixMilli(), Source: schemas.Source_SOURCE_PAGE, Status: schemas.Status_STATUS_ERROR,
	}
	finding, isRefused := polling.Failed, isDuring(l.shop.storms, t.now)
	if !isRefused && !isDuring(l.shop.outages, t.now) {
		if observation.Status, finding = t.read(id); finding != polling.Failed {
			observation.Offer = it.offer
		}
	}

	p := &t.world.products[id]
	demand := polling.Demand{Watchers: p.endWatch - p.firstWatch, NearTargets: it.near, StoreItems: len(l.shop.products)}
	isUrgent := it.recheck != span{} && it.recheck.from <= t.now
	pace, due := t.polling.Next(it.pace, polling.Check{ItemID: uint64(id), At: l.guard.Now, Finding: finding, Tier: demand.Tier(), Urgent: isUrgent})
	next := momentOf(due.Add(time.Millisecond - 1).UnixMilli())
	if it.pace = pace; isRefused {
		if l.freeAt = t.now + retryAfter; pace.Failures <= promptRetries {
			next = l.freeAt
		}
	}
	l.due.set(id, next)
	t.settleRecheck(id, next)
	return observation
}

func (t *tracker) spend(l *lane) {
	l.freeAt = t.now + t.requestGap
	l.lastSecond = append(slices.DeleteFunc(l.lastSecond, func(at moment) bool { return at <= t.now-time.Second }), t.now)
	t.record.peakRate = max(t.record.peakRate, len(l.lastSecond))
	if t.now < week {
		t.record.quietFetches++
	}
}

func (t *tracker) read(id int) (schemas.Status, polling.Finding) {
	it, shown := &t.items[id], t.world.pageAt(id, t.now)
	t.record.read(id, t.now, shown)
	isSame, old := shown.offer == it.last, it.offer
	switch it.last = shown.offer; {
	case shown.price == 0:
		return schemas.Status_STATUS_NO_PRICE, polling.Failed
	case isSame && it.lane.shop.answers304:
		return schemas.Status_STATUS_UNCHANGED, polling.Same
	case isSame:
		return schemas.Status_STATUS_PRICED, polling.Same
	}
	it.offer, it.near = shown.event(), t.world.nearTargets(id, shown.price)
	switch {
	case old == nil:
		return schemas.Status_STATUS_PRICED, polling.First
	case old.Hash() == it.offer.Hash():
		return schemas.Status_STATUS_PRICED, polling.Same
	default:
		return schemas.Status_STATUS_PRICED, polling.Changed
	}
}

func (w *world) nearTargets(id int, price int64) int {
	from, to := polling.Near(price)
	first, end := w.watchesWithin(&w.products[id], from, to)
	return end - first
}

func (o offer) event() *schemas.Offer {
	event := &schemas.Offer{Price: &schemas.Money{Minor: o.price, Currency: currency}, Stock: schemas.Stock_STOCK_IN, Seller: sellers[o.seller]}
	if o.foreign {
		event.Price.Currency = foreignCurrency
	}
	if o.soldOut {
		event.Stock = schemas.Stock_STOCK_OUT
	}
	if o.list > o.price {
		event.ListPrice = &schemas.Money{Minor: o.list, Currency: event.GetPrice().GetCurrency()}
	}
	return event
}

// settleRecheck follows the schedule's script: a failure answers nothing, so its retry goes first too.
func (t *tracker) settleRecheck(id int, retryAt moment) {
	it := &t.items[id]
	switch asked := it.recheck; {
	case asked == span{} || t.now < asked.from:
		return
	case it.pace.Failures > 0 && asked.to > t.now:
		it.recheck = span{min(retryAt, asked.to), max(retryAt, asked.to)}
	case it.pace.Failures > 0:
		it.recheck = span{retryAt, retryAt}
	case asked.to > t.now:
		it.recheck.from = asked.to
	default:
		it.recheck = span{}
		it.lane.urgent.stop(id)
		return
	}
	it.lane.urgent.set(id, it.recheck.from)
}

func (t *tracker) askRecheck(id int, at moment) {
	it := &t.items[id]
	if it.recheck == (span{}) {
		it.recheck.from = at
	}
	it.recheck = span{min(it.recheck.from, at), max(it.recheck.to, at)}
	it.lane.urgent.set(id, it.recheck.from)
}

func (t *tracker) judge(l *lane, result dedup.Result) {
	switch seen := result.Change.GetObservation(); {
	case t.unguarded && seen != nil:
		l.guard.Out.Prices = append(l.guard.Out.Prices, &schemas.Price{
			Item: seen.GetItem(), Offer: seen.GetOffer(), Source: seen.GetSource(), Verdict: schemas.Verdict_VERDICT_ACCEPTED,
			ObservedAtMs: seen.GetObservedAtMs(), DecidedAtMs: seen.GetObservedAtMs(),
		})
	case t.unguarded:
	case result.Change != nil:
		l.guard.Change(result.Change)
	case result.Check != nil:
		l.guard.Check(result.Check)
	}
}

// carryOut does what the guard has asked for.
func (t *tracker) carryOut(l *lane) {
	out := l.guard.Out
	l.guard.Out = guard.Output{Edited: out.Edited[:0]}
	for _, recheck := range out.Rechecks {
		t.askRecheck(int(recheck.ItemID), momentOf(recheck.At.UnixMilli()))
	}
	if out.Hurry {
		for _, id := range l.due.before(t.now + t.polling.Hot) {
			l.due.set(id, t.now)
		}
	}
	ids := l.shop.products
	for i := range min(out.Probe, len(ids)) {
		pick := i + t.dice.IntN(len(ids)-i)
		ids[i], ids[pick] = ids[pick], ids[i]
		t.askRecheck(ids[i], t.now)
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
