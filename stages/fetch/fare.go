package fetch

import (
	"context"
	"errors"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/flights/provider"
	"github.com/pricetide/pricetide/internal/flights/search"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
)

// longestPark bounds how long a busy provider holds up the whole queue, where other providers' routes wait too.
const longestPark = time.Second

// fareChecker searches routes and confirms fares, and passes products on.
type fareChecker struct {
	product   checkFunc
	providers *provider.Pool
	catalog   *catalog.Catalog
	rules     polling.RouteRules
	currency  string
}

func (c *fareChecker) check(ctx context.Context, job schedule.Job) []report {
	if job[0].Flight == nil {
		return c.product(ctx, job)
	}
	return []report{c.checkFlight(ctx, job[0])}
}

func (c *fareChecker) checkFlight(ctx context.Context, task schedule.Task) report {
	result := report{began: time.Now(), finding: polling.Same, memo: task.Memo, completed: true}
	if c.providers == nil || !c.providers.Terms(task.Flight.GetRoute()).Served {
		result.due = polling.NextRound(task.ItemID, result.began, max(c.rules.Hot, time.Minute)) // A restart may bring a provider.
		return result
	}
	searches, err := c.catalog.Searches(ctx, result.began, task.Flight.GetRoute().GetId(), c.currency)
	if err == nil && len(task.Flight.GetDays()) > 0 {
		err = c.confirm(ctx, task.Flight, searches, &result)
	} else if err == nil {
		err = c.searchRoute(ctx, task, searches, &result)
	}
	switch {
	case err == nil || len(result.observations) > 0: // What was paid for is kept.
		return result
	case errors.Is(ctx.Err(), context.Canceled):
		return report{}
	}
	return report{outage: err, busyUntil: time.Now().Add(outageRest)}
}

// confirm searches one fare afresh, unless nobody watches it any more.
func (c *fareChecker) confirm(ctx context.Context, flight *schemas.Flight, searches []search.Search, result *report) error {
	trip := search.Trip{Currency: flight.GetCurrency(), Days: flight.GetDays()}
	if !search.Covers(searches, trip) {
		return nil
	}
	found, err := c.search(ctx, queryFor(flight.GetRoute(), trip, provider.Confirming), result)
	if found.Outcome != provider.Priced && found.Outcome != provider.NoFares {
		result.finding = polling.Failed
	}
	return err
}

// search adds to a report what a provider says: an observation, or when to ask again.
func (c *fareChecker) search(ctx context.Context, query provider.Query, result *report) (provider.Result, error) {
	found, err := c.providers.Search(ctx, query)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		found, err = timedOut(query), nil
	}
	if err != nil {
		return found, err
	}
	if observation := found.Observation(); observation != nil {
		result.observations = append(result.observations, observation)
	}
	if found.Outcome == provider.Busy || found.Outcome == provider.OverCap {
		result.due = found.RetryAt
	}
	if found.Outcome == provider.Busy {
		// When the queue opens again, confirmations are first in it.
		result.busyUntil = time.Now().Add(min(time.Until(found.RetryAt), longestPark))
	}
	return found, nil
}

func timedOut(query provider.Query) provider.Result {
	return provider.Result{
		Outcome: provider.Failed, Item: fare.Item(query.Route, query.Days, query.Currency), ObservedAt: time.Now(), Source: schemas.Source_SOURCE_SEARCH,
		Cause: "no provider answered within the lease: raise polling.lease if they are this slow",
	}
}

func queryFor(route *schemas.Route, trip search.Trip, priority provider.Priority) provider.Query {
	return provider.Query{Route: route, Days: trip.Days, Currency: trip.Currency, Priority: priority}
}
