package plugin

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/view/warehouse"
	"github.com/pricetide/pricetide/schemas"
)

var routeName = regexp.MustCompile(`^[A-Z]{3}-[A-Z]{3}( [A-Z]{3}-[A-Z]{3})*$`)

// board is a route's fares in one currency.
type board struct {
	warehouse.RouteQuery
	labels data.Labels
	seenAt time.Time
}

// eachCurrency draws the request's route in each currency that it has fares in.
// Of the party sizes that were searched for, it takes the smallest.
func (s *source) eachCurrency(ctx context.Context, r request, draw func(context.Context, board) (data.Frames, error)) (data.Frames, error) {
	name := strings.Join(strings.Fields(strings.ToUpper(r.Route)), " ")
	if !routeName.MatchString(name) {
		return nil, badQuery("%.60q is not a route: write it as LIS-FCO, or LIS-FCO FCO-LIS for a return", r.Route)
	}
	cabin, ok := enum.Parse[schemas.Cabin](cmp.Or(strings.ToLower(r.Cabin), "economy"))
	if !ok {
		return nil, badQuery("%.40q is not a cabin: use one of %s", r.Cabin, strings.Join(enum.Names[schemas.Cabin](), ", "))
	}
	routes, err := s.db.Routes(ctx, name)
	found := slices.IndexFunc(routes, func(route *schemas.Route) bool { return route.GetCabin() == cabin })
	if found < 0 {
		return orNoData(nil), err
	}
	picked := warehouse.RouteQuery{RouteID: routes[found].GetId(), From: r.From, To: r.To}
	currencies, err := s.db.RouteCurrencies(ctx, picked)
	if err != nil {
		return nil, err
	}
	var frames data.Frames
	for _, currency := range currencies {
		picked.Currency = currency.Currency
		drawn, err := draw(ctx, board{picked, data.Labels{"route": name, "cabin": enum.Name(cabin)}, currency.SeenAt})
		if err != nil {
			return nil, err
		}
		frames = append(frames, drawn...)
	}
	return orNoData(frames), nil
}

// fares gives the cheapest current fare for each departure date from today on. The time range plays no part.
func (s *source) fares(ctx context.Context, b board) (data.Frames, error) {
	current, err := s.db.CurrentFares(ctx, b.RouteQuery)
	today := fare.DayOf(time.Now())
	var cheapest line
	for _, f := range current {
		if f.Days[0] < today || !f.Offer.Buyable() {
			continue
		}
		departure, price, last := fare.Date(f.Days[0]), f.Offer.GetPrice(), len(cheapest)-1
		if last < 0 || departure.After(cheapest[last].at) || price.GetMinor() < cheapest[last].price.GetMinor() {
			cheapest.add(departure, price)
		}
	}
	return cheapest.frames("fare", b.labels["route"], b.labels), err
}

func (s *source) fareHistory(ctx context.Context, b board) (data.Frames, error) {
	days, err := s.db.RouteDays(ctx, b.RouteQuery)
	var minimums, medians []point
	for _, d := range days {
		minimums, medians = append(minimums, point{d.Date, d.Min}), append(medians, point{d.Date, d.Median})
	}
	draw := func(name string, points []point) data.Frames {
		b.labels["statistic"] = name
		return dayLine(points, b.From, earlier(b.To, b.seenAt)).frames(name, name, b.labels)
	}
	return slices.Concat(draw("minimum", minimums), draw("median", medians)), err
}
