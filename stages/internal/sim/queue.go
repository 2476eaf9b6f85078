package sim

import "github.com/pricetide/pricetide/internal/base/polling"

// queue stands in for a store's queue in Redis. It decides nothing but order, and a test holds it to the real one.
type queue struct {
	due, urgent *timers
	// asked is, by item, from the earliest to the latest confirmation asked for. It is zero if none is.
	asked []span
}

// newQueues gives empty queues for items of which each is in one at most.
func newQueues(count, items int) []queue {
	due, urgent, asked := newTimers(items), newTimers(items), make([]span, items)
	queues := make([]queue, count)
	for i := range queues {
		queues[i] = queue{due: &timers{places: due.places}, urgent: &timers{places: urgent.places}, asked: asked}
	}
	return queues
}

func (q queue) nextAt() moment { return min(q.urgent.next().at, q.due.next().at) }

// claim gives the item to check at a time that is not before nextAt, and whether that answers a recheck.
func (q queue) claim(now moment) (id int, isUrgent bool) {
	if id = q.due.next().id; q.urgent.next().at <= now {
		id = q.urgent.next().id
	}
	q.urgent.stop(id)
	return id, q.asked[id] != span{} && q.asked[id].from <= now
}

func (q queue) recheck(id int, at moment) {
	if q.asked[id] == (span{}) {
		q.asked[id].from = at
	}
	q.asked[id] = span{min(q.asked[id].from, at), max(q.asked[id].to, at)}
	q.urgent.lower(id, q.asked[id].from)
}

// complete sets a claimed item's next regular check.
func (q queue) complete(id int, now, next moment, hasFailed, goesFirst bool) {
	q.due.set(id, next)
	q.settle(id, now, next, hasFailed)
	if goesFirst {
		q.urgent.lower(id, next)
	}
}

// settle ends the rechecks that a check has answered. A failure answers nothing, so its retry goes first too.
func (q queue) settle(id int, now, retryAt moment, hasFailed bool) {
	switch asked := q.asked[id]; {
	case asked == span{} || now < asked.from:
	case hasFailed && asked.to > now:
		q.asked[id] = span{min(retryAt, asked.to), max(retryAt, asked.to)}
	case hasFailed:
		q.asked[id] = span{retryAt, retryAt}
	case asked.to > now:
		q.asked[id].from = asked.to
	default:
		q.asked[id] = span{}
	}
	if q.asked[id] != (span{}) {
		q.urgent.set(id, q.asked[id].from)
	}
}

// sweep brings the regular checks forward.
func (q queue) sweep(rules polling.Rules, now moment, tierOf func(id int) polling.Tier) {
	var items []polling.Swept
	for _, id := range q.due.inOrder() {
		items = append(items, polling.Swept{ItemID: uint64(id), Tier: tierOf(id)})
	}
	for itemID, at := range rules.Sweep(timeOf(now), items) {
		id := int(itemID)
		q.due.lower(id, momentOf(at.UnixMilli()))
		if q.asked[id] == (span{}) && q.urgent.has(id) {
			q.urgent.lower(id, momentOf(at.UnixMilli()))
		}
	}
}
