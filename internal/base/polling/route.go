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

// A route earns a tier with more than so many watchers, or with a departure within so many days.
const (
	hotRouteWatchers  = 1000
	warmRouteWatchers = 100
	coolRouteWatchers = 10

	hotRouteDays  = 7
	warmRouteDays = 30
	coolRouteDays = 90
)

// Business hours are on weekdays, from the first of these hours until the second.
const (
	businessOpens  = 8
	businessCloses = 18
)

// RouteTierOf returns the higher of the tiers that a route's watchers and its nearest departure earn.
func RouteTierOf(watchers, daysToTravel int) RouteTier {
	switch {
	case watchers > hotRouteWatchers, daysToTravel <= hotRouteDays:
		return HotRoute
	case watchers > warmRouteWatchers, daysToTravel <= warmRouteDays:
		return WarmRoute
	case watchers > coolRouteWatchers, daysToTravel <= coolRouteDays:
		return CoolRoute
	}
	return ColdRoute
}

// RouteRules say how often a route is searched. Make them with NewRouteRules.
type RouteRules struct {
	// Hot, Warm, Cool and Cold are the gaps between two rounds of searches, by tier.
	Hot, Warm, Cool, Cold time.Duration
	// Sample is the most trips that one round searches.
	Sample int
	// Zone is the time zone of the airlines' business hours.
	Zone *time.Location
}

// minPlannedGap is the shortest gap that Afford plans with. It is the default gap of hot routes.
const minPlannedGap = 15 * time.Minute

// NewRouteRules returns the rules that a config asks for. No gap exceeds the ceiling or the gap of a colder tier.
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

// Gap returns the time from one round of searches to the next. A volatility of 1 halves it,
// and business hours, when airlines file their fares, take a quarter off.
func (r RouteRules) Gap(tier RouteTier, volatility float64, at time.Time) time.Duration {
	gap := [...]time.Duration{ColdRoute: r.Cold, CoolRoute: r.Cool, WarmRoute: r.Warm, HotRoute: r.Hot}[tier]
	gap -= time.Duration(float64(gap) * volatility / 2)
	if isBusinessHour(at.In(r.Zone)) {
		gap -= gap / 4
	}
	return gap
}

func isBusinessHour(at time.Time) bool {
	isWeekend := at.Weekday() == time.Saturday || at.Weekday() == time.Sunday
	return !isWeekend && businessOpens <= at.Hour() && at.Hour() < businessCloses
}

// RetryWait is how long a round pauses after a failed search.
func (r RouteRules) RetryWait() time.Duration { return r.Hot / retriesPerFloor }

// Funds is a route's equal share of what may still be spent.
type Funds struct {
	// Searches is how many searches the funds pay for. It may be infinite.
	Searches float64
	// RenewIn is the time until the funds are renewed.
	RenewIn time.Duration
}

// Afford spreads funds over the rounds that they must last for. When they are short, rounds first get smaller,
// and once they are down to one trip they get rarer.
//
// A gap below minPlannedGap is planned as minPlannedGap, so that a trial with gaps of seconds stays quick.
func (r RouteRules) Afford(funds Funds, gap time.Duration) (trips int, affordableGap time.Duration) {
	rounds := max(float64(funds.RenewIn)/float64(max(gap, minPlannedGap)), 1)
	perRound := funds.Searches / rounds
	if perRound >= 1 {
		return int(min(perRound, float64(r.Sample))), gap
	}
	return 1, max(gap, time.Duration(min(float64(gap)/perRound, float64(funds.RenewIn))))
}

// AffordNew returns how many newly watched trips may be searched at once. They may take half of the funds.
func (r RouteRules) AffordNew(funds Funds) int {
	return int(min(max(funds.Searches/2, 1), float64(r.Sample)))
}

// NextRound returns the time of a route's next round. Routes spread over their gap as items do.
func NextRound(routeID uint64, last time.Time, gap time.Duration) time.Time {
	return last.Add(phasedWait(routeID, last, gap))
}
