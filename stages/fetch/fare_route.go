package fetch

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/flights/provider"
	"github.com/pricetide/pricetide/internal/flights/search"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// maxSearchTime is how long a route is searched before its results are published and other routes get a turn.
	maxSearchTime = 5 * time.Second
	// searchTimesPerLease shortens maxSearchTime under a short lease.
	searchTimesPerLease = 4
	// maxMonths is the most calendar months that one round reads.
	maxMonths = 13
)

var priorities = [...]provider.Priority{
	polling.ColdRoute: provider.Cold,
	polling.CoolRoute: provider.Cool,
	polling.WarmRoute: provider.Warm,
	polling.HotRoute:  provider.Hot,
}

// routeSearch is the part of a route's round of searches that one claim does.
// Its progress is saved in the task's memo, from which the next claim continues.
type routeSearch struct {
	*fareChecker
	task     schedule.Task
	route    *schemas.Route
	tier     polling.RouteTier
	progress search.Progress
	result   *report
}

// searchRoute continues or begins a route's round, and adds the observations, memo and next due time to result.
func (c *fareChecker) searchRoute(
	ctx context.Context, task schedule.Task, searches []search.Search, result *report,
) error {
	daysToTravel := search.DaysToTravel(searches, fare.DayOf(result.began))
	s := routeSearch{
		fareChecker: c,
		task:        task,
		route:       task.Flight.GetRoute(),
		tier:        polling.RouteTierOf(task.Watchers(), daysToTravel),
		progress:    decodeProgress(task.Memo, result.began),
		result:      result,
	}
	funds, err := s.funds(ctx)
	if err != nil {
		return err
	}
	err = s.plan(ctx, searches, funds)
	if err == nil {
		err = s.searchPending(ctx)
	}
	// The progress is saved after an error too, so that no search is paid for twice.
	if result.due.IsZero() {
		result.due = s.nextDue(funds)
	}
	result.memo, _ = json.Marshal(s.progress) // Every field always encodes.
	return err
}

// decodeProgress starts a route afresh if its memo is missing, unreadable, or from before the clock stepped back.
func decodeProgress(memo []byte, now time.Time) search.Progress {
	var progress search.Progress
	err := json.Unmarshal(memo, &progress)
	if err != nil || progress.Began.After(now.Add(schedule.ClockTolerance)) {
		return search.Progress{}
	}
	return progress
}

// funds returns the route's equal share of the searches that its tier can still pay for today.
func (s *routeSearch) funds(ctx context.Context) (polling.Funds, error) {
	cost := s.providers.Terms(s.route).Cost
	if cost == 0 {
		return polling.Funds{Searches: math.Inf(1)}, nil
	}
	budget, err := s.providers.Budget(ctx, priorities[s.tier])
	if err != nil {
		return polling.Funds{}, err
	}
	routes := float64(max(s.task.StoreItems(), 1))
	return polling.Funds{Searches: budget.Left / cost / routes, RenewIn: time.Until(budget.RenewsAt)}, nil
}

// nextDue returns now if the round is unfinished, and otherwise the time of the next round.
func (s *routeSearch) nextDue(funds polling.Funds) time.Time {
	if len(s.progress.Pending) > 0 {
		return time.Now()
	}
	_, at := s.nextRound(funds)
	return at
}

// nextRound returns how many trips the next round may search, and when it begins.
func (s *routeSearch) nextRound(funds polling.Funds) (trips int, at time.Time) {
	gap := s.rules.Gap(s.tier, s.progress.Volatility, s.result.began)
	trips, affordableGap := s.rules.Afford(funds, gap)
	if !s.providers.Terms(s.route).Calendar { // A free calendar keeps the usual gap when the money runs out.
		gap = affordableGap
	}
	return trips, polling.NextRound(s.task.ItemID, s.progress.Began, gap)
}

// plan puts newly watched dates first in line. If there are none, it begins a round when one is due.
func (s *routeSearch) plan(ctx context.Context, searches []search.Search, funds polling.Funds) error {
	now := s.result.began
	if s.progress.Began.IsZero() {
		s.progress.Began = now // For a new route, the new dates are the first round.
	}
	limit := s.rules.AffordNew(funds)
	hasNewDates := s.progress.Update(searches, limit)
	if !hasNewDates {
		trips, due := s.nextRound(funds)
		if len(s.progress.Pending) > 0 || now.Before(due) {
			return nil
		}
		limit = trips
		s.progress.BeginRound(now, limit)
	}
	terms := s.providers.Terms(s.route)
	isSample := len(s.progress.Pending) >= limit
	if terms.Calendar && (terms.Cost == 0 || isSample) {
		return s.readCalendars(ctx, terms)
	}
	return nil
}

// readCalendars prices whole months for free. That covers the dates that a sample leaves out,
// and shows later samples where the cheap dates are.
func (s *routeSearch) readCalendars(ctx context.Context, terms provider.Terms) error {
	for _, month := range s.progress.Months(maxMonths) {
		fares, err := s.providers.Month(ctx, queryFor(s.route, month, priorities[s.tier]))
		if err != nil {
			return err
		}
		for _, found := range fares {
			trip := search.Trip{Currency: month.Currency, Days: found.Item.GetFlight().GetDays()}
			awaitsLiveSearch := terms.Cost > 0 && slices.ContainsFunc(s.progress.Pending, trip.Equal)
			if search.Covers(s.progress.Known, trip) && !awaitsLiveSearch {
				s.progress.Pending = slices.DeleteFunc(s.progress.Pending, trip.Equal)
				s.progress.RecordPrice(trip, found.Offer.GetPrice().GetMinor())
				s.result.observations = append(s.result.observations, found.Observation())
			}
		}
	}
	return nil
}

// searchPending searches the pending trips until none is left, the time is up, or a search fails or must wait.
func (s *routeSearch) searchPending(ctx context.Context) error {
	end := time.Now().Add(min(maxSearchTime, time.Until(s.task.Expires)/searchTimesPerLease))
	for len(s.progress.Pending) > 0 && time.Now().Before(end) {
		trip := s.progress.Pending[0]
		found, err := s.search(ctx, queryFor(s.route, trip, priorities[s.tier]), s.result)
		mustWait := !s.result.due.IsZero()
		if err != nil || mustWait {
			return err
		}
		s.progress.Pending = s.progress.Pending[1:]
		if found.Outcome == provider.Failed {
			s.progress.RecordFailure(trip)
			s.result.due = time.Now().Add(s.rules.RetryWait())
			return nil
		}
		if found.Outcome != provider.NotCached {
			s.progress.RecordPrice(trip, found.Offer.GetPrice().GetMinor())
		}
	}
	return nil
}
