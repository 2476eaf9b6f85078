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
	// longestStint is how long a route goes on searching before it publishes and lets others have a turn.
	longestStint = 5 * time.Second
	// maxMonths is the most calendars that one round reads.
	maxMonths = 13
)

var priorities = [...]provider.Priority{
	polling.ColdRoute: provider.Cold, polling.CoolRoute: provider.Cool, polling.WarmRoute: provider.Warm, polling.HotRoute: provider.Hot,
}

// stint is one claim's share of a round of searches. What it leaves undone waits in the memo.
type stint struct {
	*fareChecker
	task     schedule.Task
	route    *schemas.Route
	tier     polling.RouteTier
	progress search.Progress
	result   *report
}

func (c *fareChecker) searchRoute(ctx context.Context, task schedule.Task, searches []search.Search, result *report) error {
	s := stint{fareChecker: c, task: task, route: task.Flight.GetRoute(), result: result}
	s.tier = polling.RouteTierOf(task.Watchers(), search.DaysToTravel(searches, fare.DayOf(result.began)))
	if json.Unmarshal(task.Memo, &s.progress) != nil {
		s.progress = search.Progress{}
	}
	if s.progress.Began.After(result.began.Add(schedule.ClockTolerance)) {
		s.progress = search.Progress{} // The clock has stepped back, and the next round would wait for it.
	}
	funds, err := s.funds(ctx)
	if err != nil {
		return err
	}
	if err = s.plan(ctx, searches, funds); err == nil {
		err = s.work(ctx)
	}
	switch {
	case !result.due.IsZero():
	case len(s.progress.Pending) > 0:
		result.due = time.Now()
	default:
		_, result.due = s.nextRound(funds)
	}
	result.memo, _ = json.Marshal(s.progress) // Every field always encodes.
	return err
}

func (s *stint) funds(ctx context.Context) (polling.Funds, error) {
	cost := s.providers.Terms(s.route).Cost
	if cost == 0 {
		return polling.Funds{Searches: math.Inf(1)}, nil
	}
	budget, err := s.providers.Budget(ctx, priorities[s.tier])
	return polling.Funds{Searches: budget.Left / cost / float64(max(s.task.StoreItems(), 1)), Lasting: time.Until(budget.RenewsAt)}, err
}

func (s *stint) nextRound(funds polling.Funds) (trips int, at time.Time) {
	gap := s.rules.Gap(s.tier, s.progress.Volatility, s.result.began)
	trips, slowed := s.rules.Afford(funds, gap)
	if !s.providers.Terms(s.route).Calendar { // A free provider goes on where the money ends.
		gap = slowed
	}
	return trips, polling.NextRound(s.task.ItemID, s.progress.Began, gap)
}

// plan puts new dates first, and begins a round if one is due.
func (s *stint) plan(ctx context.Context, searches []search.Search, funds polling.Funds) error {
	now, limit := s.result.began, s.rules.AffordNew(funds)
	if s.progress.Began.IsZero() {
		s.progress.Began = now // The new dates are the first round.
	}
	if !s.progress.Follow(searches, limit) {
		var due time.Time
		if limit, due = s.nextRound(funds); len(s.progress.Pending) > 0 || now.Before(due) {
			return nil
		}
		s.progress.Begin(now, limit)
	}
	if terms := s.providers.Terms(s.route); terms.Calendar && (terms.Cost == 0 || len(s.progress.Pending) >= limit) {
		return s.readCalendars(ctx, terms)
	}
	return nil
}

// readCalendars prices whole months for free. That covers what a sample leaves out, and shows it where to look.
func (s *stint) readCalendars(ctx context.Context, terms provider.Terms) error {
	for _, month := range s.progress.Months(maxMonths) {
		fares, err := s.providers.Month(ctx, queryFor(s.route, month, priorities[s.tier]))
		if err != nil {
			return err
		}
		for _, found := range fares {
			trip := search.Trip{Currency: month.Currency, Days: found.Item.GetFlight().GetDays()}
			searchedLive := terms.Cost > 0 && slices.ContainsFunc(s.progress.Pending, trip.Equal)
			if search.Covers(s.progress.Known, trip) && !searchedLive {
				s.progress.Pending = slices.DeleteFunc(s.progress.Pending, trip.Equal)
				s.progress.Learn(trip, found.Offer.GetPrice().GetMinor())
				s.result.observations = append(s.result.observations, found.Observation())
			}
		}
	}
	return nil
}

// work searches pending trips until none is left, the stint is over, or there is cause to wait.
func (s *stint) work(ctx context.Context) error {
	end := time.Now().Add(min(longestStint, time.Until(s.task.Expires)/4))
	for len(s.progress.Pending) > 0 && time.Now().Before(end) {
		trip := s.progress.Pending[0]
		found, err := s.search(ctx, queryFor(s.route, trip, priorities[s.tier]), s.result)
		if err != nil || !s.result.due.IsZero() {
			return err
		}
		s.progress.Pending = s.progress.Pending[1:]
		if found.Outcome == provider.Failed {
			s.progress.Fail(trip)
			s.result.due = time.Now().Add(s.rules.RetryWait())
			return nil
		}
		if found.Outcome != provider.NotCached {
			s.progress.Learn(trip, found.Offer.GetPrice().GetMinor())
		}
	}
	return nil
}
