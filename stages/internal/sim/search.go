package sim

import (
	"fmt"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

// labelFares names a route's fares, and makes the route due.
func (t *tracker) labelFares(l *lane, index int) {
	r := t.world.routes[index]
	way := fare.NewRoute(fare.Legs("AAA", fmt.Sprintf("%03d", index), false), schemas.Cabin_CABIN_ECONOMY, 1)
	for i := range datesPerRoute {
		label := fare.Item(way, []fare.Day{r.firstDay() + fare.Day(i)}, currency)
		label.Id = uint64(r.firstFare + i)
		t.items[r.firstFare+i].label, t.items[r.firstFare+i].lane = label, l
	}
	l.due.set(r.firstFare, 0)
}

func (r route) firstDay() fare.Day { return fare.DayOf(timeOf(0)) + fare.Day(r.leadDays) }

// search confirms a fare, or makes a route's round. A week of dates fits one round, and the provider is always there.
func (t *tracker) search(l *lane) {
	id, isUrgent := l.claim(t.now)
	if isUrgent {
		l.settle(id, t.now, t.now, false)
		t.quote(l, id)
		return
	}
	for i := range datesPerRoute {
		t.quote(l, id+i)
	}
	index, _ := t.world.routeOf(id)
	p, now := &t.world.products[id], l.guard.Now
	tier := polling.RouteTierOf(p.endWatch-p.firstWatch, int(t.world.routes[index].firstDay()-fare.DayOf(now)))
	next := polling.NextRound(uint64(id), now, t.routes.Gap(tier, 0, now))
	l.complete(id, t.now, momentOf(next.UnixMilli()+1), false, false)
}

func (t *tracker) quote(l *lane, id int) {
	shown := t.world.pageAt(id, t.now)
	t.record.read(id, t.now, shown)
	offer := shown.event()
	offer.Fare = &schemas.Fare{}
	t.observe(l, &schemas.Observation{
		Item: t.items[id].label, ObservedAtMs: l.guard.Now.UnixMilli(), Source: schemas.Source_SOURCE_SEARCH,
		Status: schemas.Status_STATUS_PRICED, Offer: offer,
	})
}
