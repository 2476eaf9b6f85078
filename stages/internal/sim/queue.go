package sim

import "github.com/pricetide/pricetide/internal/base/polling"

// queue stands in for a store's queue of checks in Redis.
// It decides nothing but their order, and a test holds it to the real queue.
type queue struct {
	// due holds each item's next regular check, and urgent the checks that go before those.
	due, urgent *timers
	// rechecks holds, by item, the span from the earliest to the latest recheck that was asked for, or a zero span.
	rechecks []span
}

// newQueues gives empty queues. They share their memory, so an item must be in one queue at most.
func newQueues(count, items int) []queue {
	duePlaces, urgentPlaces := make([]int32, items), make([]int32, items)
	rechecks := make([]span, items)
	queues := make([]queue, count)
	for i := range queues {
		queues[i] = queue{due: &timers{places: duePlaces}, urgent: &timers{places: urgentPlaces}, rechecks: rechecks}
	}
	return queues
}

func (q queue) nextAt() moment { return min(q.urgent.next().at, q.due.next().at) }

func (q queue) hasRecheck(id int) bool { return q.rechecks[id] != span{} }

// claim gives the item to check at a time that is not before nextAt, and whether that check answers a recheck.
func (q queue) claim(now moment) (id int, isUrgent bool) {
	id = q.due.next().id
	if urgent := q.urgent.next(); urgent.at <= now {
		id = urgent.id
	}
	q.urgent.stop(id)
	return id, q.hasRecheck(id) && q.rechecks[id].from <= now
}

// recheck asks for an item to be checked at a time, ahead of the regular checks.
func (q queue) recheck(id int, at moment) {
	if !q.hasRecheck(id) {
		q.rechecks[id].from = at
	}
	q.rechecks[id] = span{min(q.rechecks[id].from, at), max(q.rechecks[id].to, at)}
	q.urgent.lower(id, q.rechecks[id].from)
}

// complete sets a claimed item's next regular check.
func (q queue) complete(id int, now, next moment, hasFailed, goesFirst bool) {
	q.due.set(id, next)
	q.endRechecks(id, now, next, hasFailed)
	if goesFirst {
		q.urgent.lower(id, next)
	}
}

// endRechecks ends the rechecks that a check has answered. A failure answers none, so its retry is urgent too.
func (q queue) endRechecks(id int, now, retryAt moment, hasFailed bool) {
	switch asked := q.rechecks[id]; {
	case !q.hasRecheck(id) || now < asked.from:
	case hasFailed && asked.to > now:
		q.rechecks[id] = span{min(retryAt, asked.to), max(retryAt, asked.to)}
	case hasFailed:
		q.rechecks[id] = span{retryAt, retryAt}
	case asked.to > now:
		q.rechecks[id].from = asked.to
	default:
		q.rechecks[id] = span{}
	}
	if q.hasRecheck(id) {
		q.urgent.set(id, q.rechecks[id].from)
	}
}

// bringForward has all items checked as soon as the budget allows, which the guard asks for.
func (q queue) bringForward(rules polling.Rules, now moment, tierOf func(id int) polling.Tier) {
	var items []polling.QueuedItem
	for _, id := range q.due.inOrder() {
		items = append(items, polling.QueuedItem{ItemID: uint64(id), Tier: tierOf(id)})
	}
	for itemID, at := range rules.Expedite(timeOf(now), items) {
		id := int(itemID)
		q.due.lower(id, momentOf(at.UnixMilli()))
		if !q.hasRecheck(id) && q.urgent.has(id) {
			q.urgent.lower(id, momentOf(at.UnixMilli()))
		}
	}
}
