package schedule

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/schemas"
)

// flightCap is only a backstop: the fetch stage says when a flight is due.
const flightCap = 48 * time.Hour

// routeSpec has a revision that changes, and so makes the route due, when it gains dates or its watchers change its tier.
func routeSpec(interest Interest) spec {
	return spec{
		Flight: interest.Item.GetFlight(), Watchers: interest.Watchers, CapMs: flightCap.Milliseconds(),
		Revision: fmt.Sprint(interest.Revision, polling.RouteTierOf(interest.Watchers, math.MaxInt)),
	}
}

// fareSpec makes a fare a task of its own until its rechecks are answered. It is empty for a product.
func fareSpec(flight *schemas.Flight) ([]byte, error) {
	if len(flight.GetDays()) == 0 {
		return nil, nil
	}
	return json.Marshal(spec{Flight: flight, Once: true, CapMs: flightCap.Milliseconds()})
}

// Watchers is how many active watches the task's item or route has.
func (t Task) Watchers() int { return t.demand.Watchers }
