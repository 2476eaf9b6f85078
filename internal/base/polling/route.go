package polling

import (
	"fmt"
	"time"

	"github.com/pricetide/pricetide/internal/config"
)

// RouteTier is how much a route's fares matter.
type RouteTier int

// The tiers of routes.
const (
	ColdRoute RouteTier = iota
	CoolRoute
	WarmRoute
	HotRoute
)

// RouteTierOf gives the higher of the tiers that a route's watchers and its nearest departure earn.
func RouteTierOf(watchers, daysToTravel int) RouteTier {
	switch {
	case watchers > 1000, daysToTravel <= 7:
		return HotRoute
	case watchers > 100, daysToTravel <= 30:
		return WarmRoute
	case watchers > 10, daysToTravel <= 90:
		return CoolRoute
	}
	return ColdRoute
}

// RouteRules say how often a route is searched. Methods other than Resolved expect rules that Resolved returned.
type RouteRules struct {
	Hot, Warm, Cool, Cold time.Duration
	// Sample is the most trips that one round searches.
	Sample int
	// Zone is that of the airlines' business hours.
	Zone *time.Location
}

const usualHotRoute = 15 * time.Minute

// NewRouteRules gives the rules that a config asks for, with no gap above the ceiling or that of a colder tier.
func NewRouteRules(cfg config.Polling) (RouteRules, error) {
	zone, err := time.LoadLocation(cfg.BusinessZone)
	if err != nil {
		return RouteRules{}, fmt.Errorf("polling.business_zone must be a time zone, such as America/New_York: %w", err)
	}
	r := RouteRules{Sample: cfg.RouteSample, Zone: zone}
	r.Cold = min(cfg.RouteCold, cfg.Ceiling)
	r.Cool = min(cfg.RouteCool, r.Cold)
	r.Warm = min(cfg.RouteWarm, r.Cool)
	r.Hot = min(cfg.RouteHot, r.Warm)
	return r, nil
}

// Gap gives the time from one round of searches to the next. A volatility of 1 halves it,
// and business hours, when airlines file their fares, take a quarter off.
func (r RouteRules) Gap(tier RouteTier, volatility float64, at time.Time) time.Duration {
	gap := [...]time.Duration{ColdRoute: r.Cold, CoolRoute: r.Cool, WarmRoute: r.Warm, HotRoute: r.Hot}[tier]
	gap -= time.Duration(float64(gap) * volatility / 2)
	at = at.In(r.Zone)
	if day := at.Weekday(); day != time.Saturday && day != time.Sunday && 8 <= at.Hour() && at.Hour() < 18 {
		gap -= gap / 4
	}
	return gap
}

// RetryWait is how long a round pauses after a failed search.
func (r RouteRules) RetryWait() time.Duration { return r.Hot / retriesPerFloor }

// Funds is a route's equal share of what may still be spent.
type Funds struct {
	// Searches may be infinite.
	Searches float64
	// Lasting is the time until they are renewed.
	Lasting time.Duration
}

// Afford spreads funds over the rounds that they must last. Rounds get smaller first, and at one trip they get rarer.
// Gaps set below the usual shortest are planned as that one, so that a trial with gaps of seconds stays quick.
func (r RouteRules) Afford(funds Funds, gap time.Duration) (trips int, slowed time.Duration) {
	rounds := max(float64(funds.Lasting)/float64(max(gap, usualHotRoute)), 1)
	each := funds.Searches / rounds
	if each >= 1 {
		return int(min(each, float64(r.Sample))), gap
	}
	return 1, max(gap, time.Duration(min(float64(gap)/each, float64(funds.Lasting))))
}

// AffordNew gives how many dates that were never searched are searched at once: up to half the funds.
func (r RouteRules) AffordNew(funds Funds) int {
	return int(min(max(funds.Searches/2, 1), float64(r.Sample)))
}

// NextRound gives the time of a route's next round, at the route's own point within the gap.
func NextRound(routeID uint64, last time.Time, gap time.Duration) time.Time {
	return last.Add(phasedWait(routeID, last, gap))
}
