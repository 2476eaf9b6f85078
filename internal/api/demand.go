package api

import (
	"context"
	"math"
	"time"

	"github.com/pricetide/pricetide/internal/flights/search"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

// Demand is what all users together want of a route, in one cabin and for one party.
type Demand struct {
	Watchers *int          `json:"watchers,omitempty" doc:"How many alerts on it are neither paused nor expired. Absent from the answer to a write."`
	Searches []routeSearch `json:"searches,omitzero" nullable:"false" doc:"Their dates, merged. Absent from lists and from the answer to a write."`
}

type routeSearch struct {
	Ranges
	Currency *string `json:"currency"`
}

func (s *server) demand(ctx context.Context, route *schemas.Route) (Demand, error) {
	watchers, err := s.watchers(ctx, route.GetId())
	if err != nil {
		return Demand{}, err
	}
	searches, err := s.catalog.Searches(ctx, time.Now(), route.GetId(), s.fareCurrency)
	return Demand{Watchers: &watchers[0], Searches: convert(searches, func(merged search.Search) routeSearch {
		return routeSearch{rangesOf(route, merged.Dates.Unpack()), textOrNull(merged.Currency)}
	})}, redisServer.failed(err)
}

func (s *server) watchers(ctx context.Context, routeIDs ...uint64) ([]int, error) {
	counts, err := s.catalog.CountTargets(ctx, convert(routeIDs, func(id uint64) catalog.Span { return catalog.Span{SubjectID: id, To: math.MaxInt64} }))
	return counts, redisServer.failed(err)
}
