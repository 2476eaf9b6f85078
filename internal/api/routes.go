package api

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/flights/advice"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/view/warehouse"
	"github.com/pricetide/pricetide/schemas"
)

type routePrices struct {
	Route
	Currency      *string       `json:"currency" doc:"Of every amount here. Null if none was asked for and no fare is known."`
	Currencies    []string      `json:"currencies" nullable:"false" doc:"All in which these fares are known."`
	CurrentPrice  amount        `json:"current_price" doc:"The cheapest fare that has not departed. Null if there is none."`
	PriceHistory  []routeDay    `json:"price_history" nullable:"false" doc:"Oldest first. A day on which no fare had a known price is left out."`
	Trend         string        `json:"trend" enum:"declining,stable,rising" doc:"Of min_price."`
	TypicalRange  priceRange    `json:"typical_range" doc:"The quartiles of min_price."`
	Advice        buyingAdvice  `json:"advice" doc:"For the fare that has current_price."`
	BestTimeToBuy buyingWindow  `json:"best_time_to_buy" doc:"When the route is usually cheapest. Both ends are null if its history does not show that."`
	Calendar      []calendarDay `json:"calendar" nullable:"false" doc:"The current fare of each departure date."`
	Demand
}

type routeDay struct {
	Date        date   `json:"date" doc:"The UTC day on which the prices held."`
	MinPrice    amount `json:"min_price" doc:"The lowest that any of the fares cost that day."`
	MedianPrice amount `json:"median_price" doc:"The median of the fares' closing prices."`
	Fares       int    `json:"fares"`
}

type priceRange struct {
	Low  amount `json:"low"`
	High amount `json:"high"`
}

type buyingAdvice struct {
	Recommendation named[schemas.Recommendation] `json:"recommendation"`
	Confidence     *float64                      `json:"confidence" doc:"How likely it is to prove right, from 0 to 1. Null without enough history."`
}

type buyingWindow struct {
	MinDaysBefore *int `json:"min_days_before"`
	MaxDaysBefore *int `json:"max_days_before"`
}

func (s *server) routeFares() {
	route(s, describe("GET /v1/routes/{origin}/{destination}/prices", "get-route-prices", "Show a route's fares, their history and whether to buy"), s.getRoutePrices)
}

func (s *server) getRoutePrices(ctx context.Context, who caller, in *routeRequest) (*reply[routePrices], error) {
	// Fares are the same for everyone, but a user_id is still checked.
	if _, err := s.owner(ctx, who, in.OnBehalf); err != nil {
		return nil, err
	}
	route, query, err := in.parse()
	if err != nil {
		return nil, err
	}
	prices := routePrices{
		Route: routeOf(route), PriceHistory: []routeDay{}, Calendar: []calendarDay{}, Trend: string(advice.Stable),
		Advice: buyingAdvice{Recommendation: nameOf(schemas.Recommendation_RECOMMENDATION_NOT_ENOUGH_HISTORY)},
	}
	if prices.Demand, err = s.demand(ctx, route); err != nil {
		return nil, err
	}
	if err := prices.read(ctx, s.clickHouse, query, in.LookbackDays); err != nil {
		return nil, clickHouseServer.failed(err)
	}
	return &reply[routePrices]{prices}, nil
}

// read counts back from the last reading and not from today, so that history which ended long ago still shows.
func (r *routePrices) read(ctx context.Context, db *warehouse.DB, query warehouse.RouteQuery, lookbackDays int) error {
	known, err := db.RouteCurrencies(ctx, query)
	r.Currency = textOrNull(query.Currency)
	r.Currencies = convert(known, func(c warehouse.RouteCurrency) string { return c.Currency })
	chosen := slices.IndexFunc(r.Currencies, func(code string) bool { return code == cmp.Or(query.Currency, code) })
	if err != nil || chosen < 0 {
		return err
	}
	query.Currency, r.Currency = r.Currencies[chosen], &r.Currencies[chosen]
	tomorrow := fare.DayOf(known[chosen].SeenAt) + 1

	query.From = fare.Date(max(tomorrow-fare.Day(lookbackDays), 0))
	days, err := db.RouteDays(ctx, query)
	if err != nil {
		return err
	}
	r.describeDays(days, query.Currency)

	current, err := db.CurrentFares(ctx, query)
	if err != nil {
		return err
	}
	// Advice learns from every date of the route, the departed ones above all.
	query.Dates, query.From = nil, fare.Date(max(tomorrow-advice.MemoryDays, 0))
	history, err := db.FareSeries(ctx, query)
	r.describeFares(current, history, time.Now())
	return err
}

func (r *routePrices) describeDays(days []warehouse.RouteDay, currency string) {
	if len(days) == 0 {
		return
	}
	r.PriceHistory = convert(days, func(day warehouse.RouteDay) routeDay {
		return routeDay{Date: dateOf(fare.DayOf(day.Date)), MinPrice: amountOf(day.Min), MedianPrice: amountOf(day.Median), Fares: day.Fares}
	})
	lows := convert(days, func(day warehouse.RouteDay) advice.Point {
		return advice.Point{Day: fare.DayOf(day.Date), Minor: day.Min.GetMinor()}
	})
	low, high := advice.TypicalRange(lows)
	r.Trend = string(advice.Trend(lows))
	r.TypicalRange = priceRange{amountOf(&schemas.Money{Minor: low, Currency: currency}), amountOf(&schemas.Money{Minor: high, Currency: currency})}
}

func (r *routePrices) describeFares(current []warehouse.CurrentFare, history []warehouse.FareSeries, now time.Time) {
	series := convert(history, warehouse.FareSeries.ForAdvice)
	if window, found := advice.BestTime(series); found {
		r.BestTimeToBuy = buyingWindow{&window.MinDays, &window.MaxDays}
	}
	days := bookable(current, now)
	if len(days) == 0 {
		return
	}
	calendar, best := calendarOf(days, now)
	r.Calendar, r.CurrentPrice = calendar, amountOf(best.Offer.GetPrice())

	own := advice.Series{Departure: best.Days[0]}
	if at := slices.IndexFunc(history, func(past warehouse.FareSeries) bool { return slices.Equal(past.Days, best.Days) }); at >= 0 {
		own = series[at]
	}
	given := advice.Learn(series).Advise(own.With(advice.Point{Day: fare.DayOf(now), Minor: best.Offer.GetPrice().GetMinor()}))
	r.Advice.Recommendation = nameOf(given.GetRecommendation())
	if given.GetRecommendation() != schemas.Recommendation_RECOMMENDATION_NOT_ENOUGH_HISTORY {
		r.Advice.Confidence = new(given.GetConfidence())
	}
}
