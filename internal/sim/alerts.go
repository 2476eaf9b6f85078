package sim

import (
	"slices"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/internal/rules/match"
	"github.com/pricetide/pricetide/internal/rules/notify"
	"github.com/pricetide/pricetide/schemas"
)

// perCent is a cent in the unit of targets.
const perCent = 100

// applyPrices matches against where a batch of verdicts ends, as the match stage does.
func (t *tracker) applyPrices(prices []*schemas.Price) {
	type walk struct {
		id      int
		catchUp bool
	}
	var walks []walk
	for _, price := range prices {
		id := int(price.GetItem().GetId())
		if effect := t.match.Apply(&t.items[id].standing, price); effect.Match {
			walks = append(walks, walk{id, effect.CatchUp})
		}
	}
	for _, walk := range walks {
		from, to, ok := match.Targets(&t.items[walk.id].standing, walk.catchUp)
		if !ok {
			continue
		}
		if to != catalog.NoTarget {
			to = anyDrop - 1
		} else {
			to = anyDrop
		}
		first, end := t.world.watchesWithin(&t.world.products[walk.id], from/perCent, to)
		for watch := first; watch < end; watch++ {
			t.decide(watch)
		}
	}
}

func (t *tracker) decide(id int) {
	watch := t.world.watches[id]
	it := &t.items[watch.product]
	decision := t.match.Decide(match.Case{
		Watch: catalog.EntryOf(watch.event(id)), Standing: &it.standing, StorePaused: it.lane.isPaused(), Now: timeOf(t.now),
	}, schemas.AlertKind_ALERT_KIND_PRICE_DROP, &t.tolds[id])
	if !decision.RetryAt.IsZero() {
		t.watchTimers.set(id, momentOf(decision.RetryAt.UnixMilli()))
	}
	if decision.Alert == nil || decision.Withheld != "" {
		return
	}
	_, superseded := notify.Accept(&t.inboxes[watch.user], []*schemas.Alert{decision.Alert}, timeOf(t.now))
	t.userTimers.set(watch.user, t.releaseAt(watch.user))
	t.withdraw(superseded...)
}

func (t *tracker) releaseAt(user int) moment {
	at, _ := t.notify.ReleaseAt(&t.inboxes[user], notify.Habits{Zone: t.world.zones[user]}, timeOf(t.now))
	return momentOf(at.UnixMilli())
}

// release sends a user what is still true.
func (t *tracker) release(user int) {
	if at := t.releaseAt(user); at > t.now {
		t.userTimers.set(user, at)
		return
	}
	inbox := &t.inboxes[user]
	review := t.notify.Review(inbox, t.factsOf, timeOf(t.now))
	for _, alert := range review.Check {
		id := int(alert.GetItem().GetId())
		t.askRecheck(id, t.now)
		t.laneTimers.set(slices.Index(t.lanes, t.items[id].lane), t.now)
	}
	for _, alert := range review.Send {
		t.record.notices = append(t.record.notices, notice{
			watch: int(alert.GetWatchId()), seenAt: momentOf(alert.GetObservedAtMs()), sentAt: t.now, price: alert.GetOffer().GetPrice().GetMinor(),
		})
	}
	if len(review.Send) > 0 {
		notify.CountMessage(inbox, t.world.zones[user], timeOf(t.now))
	}
	if !review.AgainAt.IsZero() {
		t.userTimers.set(user, momentOf(review.AgainAt.UnixMilli()))
	}
	for _, withdrawal := range review.Withdrawn {
		t.withdraw(withdrawal.Alert)
	}
}

func (t *tracker) factsOf(alert *schemas.Alert) notify.Facts {
	id, it := int(alert.GetWatchId()), &t.items[alert.GetItem().GetId()]
	return notify.Facts{Watch: t.world.watches[id].event(id), Standing: &it.standing, Seen: &it.seen, StorePaused: it.lane.isPaused()}
}

func (t *tracker) withdraw(alerts ...*schemas.Alert) {
	for _, alert := range alerts {
		match.Withdraw(&t.tolds[alert.GetWatchId()], alert.GetId())
		t.decide(int(alert.GetWatchId()))
	}
}

func (w watch) event(id int) *schemas.Watch {
	event := &schemas.Watch{Id: uint64(id), UserId: uint64(w.user)}
	if w.target != anyDrop {
		event.Target = &schemas.Target{TenThousandths: w.target * perCent}
	}
	return event
}
