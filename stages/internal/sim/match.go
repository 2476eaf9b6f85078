package sim

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/base/watchlist"
	"github.com/pricetide/pricetide/internal/flights/fareboard"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/match"
)

// perCent is a cent in the unit of targets.
const perCent = 100

// applyPrices applies a batch of verdicts, and then walks the watches that they concern.
func (t *tracker) applyPrices(prices []*schemas.Price) {
	if len(prices)+len(t.outages) == 0 {
		return
	}
	var subjects []int
	walks := map[int]*state.WatchScan{}
	start := func(subject int, walk *state.WatchScan) {
		if walk == nil {
			return
		}
		if walks[subject] == nil {
			subjects = append(subjects, subject)
		}
		walks[subject] = walk
	}
	for _, price := range prices {
		id := int(price.GetItem().GetId())
		t.noteBelief(id, price)
		if index, isFare := t.world.routeOf(id); isFare {
			subject := t.world.routes[index].firstFare
			walk, _ := t.match.ApplyFare(&t.boards[index], &t.items[id].standing, price, walks[subject], timeOf(t.now))
			start(subject, walk)
		} else {
			start(id, t.match.Apply(&t.items[id].standing, price).NextScan(walks[id]))
		}
	}
	for _, outage := range t.outages {
		id := int(outage.GetItem().GetId())
		start(id, match.ApplyOutage(&t.items[id].standing, outage).NextScan(walks[id]))
	}
	t.outages = nil
	for _, subject := range subjects {
		t.walk(subject, walks[subject])
	}
}

// noteBelief records the price in stock that a verdict leaves an item with, if it accepts one or takes one back.
func (t *tracker) noteBelief(id int, price *schemas.Price) {
	beliefs, minor := t.record.beliefs[id], price.GetOffer().GetPrice().GetMinor()
	switch verdict, count := price.GetVerdict(), len(beliefs); {
	case verdict == schemas.Verdict_VERDICT_ACCEPTED && price.GetOffer().Buyable():
		t.record.beliefs[id] = append(beliefs, belief{t.now, minor})
	case verdict == schemas.Verdict_VERDICT_DISCARDED && count > 1 && beliefs[count-1].price == minor:
		t.record.beliefs[id] = append(beliefs, belief{t.now, beliefs[count-2].price})
	}
}

func (t *tracker) walk(subject int, walk *state.WatchScan) {
	from, to, ok := t.match.ScanTargets(walk, &t.items[subject].standing)
	if !ok {
		return
	}
	// The two highest targets mean "any that there is" and "none".
	first, end := t.world.watchesWithin(&t.world.products[subject], (from+perCent-1)/perCent, anyDrop-(watchlist.NoTarget-to))
	for id := first; id < end; id++ {
		entry := watchlist.EntryOf(t.world.watchEvent(id))
		switch match.VisitOf(walk, entry, func() *fareboard.Pick { return t.pick(subject, entry) }) {
		case match.Pass:
		case match.DecideAsNews, match.LookUp: // Every watch is older than every price.
			t.decide(id, 0)
		case match.DecideAsBefore:
			t.decide(id, timeOf(t.now).UnixMilli()+1)
		}
	}
}

// pick is nil for a product.
func (t *tracker) pick(subject int, entry watchlist.Entry) *fareboard.Pick {
	index, isFare := t.world.routeOf(subject)
	if !isFare {
		return nil
	}
	return fareboard.Rank(&t.boards[index], timeOf(t.now)).Pick(entry.Dates, entry.Currency)
}

func (t *tracker) decide(id int, createdAtMs int64) {
	subject := t.world.watches[id].product
	it := &t.items[subject]
	c := match.Case{
		Watch: watchlist.EntryOf(t.world.watchEvent(id)), CreatedAtMs: createdAtMs, Price: &it.standing,
		StorePaused: it.lane.isPaused(), Now: timeOf(t.now),
	}
	if c.Pick = t.pick(subject, c.Watch); c.Pick != nil {
		match.NotePeak(&t.tolds[id], c.Pick)
		if c.Pick.Best == nil {
			return
		}
		c.Price = &t.items[c.Pick.Best.GetItemId()].standing
	}
	for _, kind := range match.KindsOf(c.Watch, c.Price) {
		decision := t.match.Decide(c, kind, t.toldOf(id, kind))
		if !decision.RetryAt.IsZero() {
			t.watchTimers.set(id, momentOf(decision.RetryAt.UnixMilli()))
		}
		if decision.Alert != nil && decision.Withheld == "" {
			t.accept(decision.Alert)
		}
	}
}

func (t *tracker) toldOf(id int, kind schemas.AlertKind) *state.AlertLog {
	if kind == schemas.AlertKind_ALERT_KIND_WATCH_FAILING {
		return &t.failures[id]
	}
	return &t.tolds[id]
}

func (w *world) watchEvent(id int) *schemas.Watch {
	watch := w.watches[id]
	event := &schemas.Watch{Id: uint64(id), UserId: uint64(watch.user)}
	if watch.target != anyDrop {
		event.Target = &schemas.Target{TenThousandths: watch.target * perCent}
	}
	if index, isFare := w.routeOf(watch.product); isFare {
		first := w.routes[index].firstDay()
		event.Dates = []*schemas.DayRange{{First: first, Last: first + datesPerRoute - 1}}
	}
	return event
}
