package main

import (
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"github.com/pricetide/pricetide/grafana/internal/query"
)

func products() *builder {
	history := target{Type: query.PriceHistory, Item: "$item"}
	return board("Product prices", "What a product has cost, and what fell most at its store.", "now-90d").
		WithVariable(choice("store", "Store", target{Of: query.Stores})).
		WithVariable(search("Narrows the list of products.")).
		WithVariable(choice("item", "Product", target{Of: query.Items, Store: "$store", Search: "$search"}).Multi(true)).
		Annotation(marks("Alerts", "green", target{Events: query.AlertEvents, Item: "$item"})).
		Annotation(marks("Glitches", "orange", target{Events: query.GlitchEvents, Item: "$item"})).
		Annotation(marks("Pauses", "red", target{Events: query.PauseEvents, Store: "$store"})).
		WithPanel(figure("Latest", "The last accepted price in the time range.", "lastNotNull", history)).
		WithPanel(figure("Lowest", "The lowest point of the price line.", "min", history)).
		WithPanel(figure("Highest", "The highest point of the price line.", "max", history)).
		WithPanel(steps("Price", "Accepted prices, up to the last check. A gap is a stretch without a price.", history).Span(full).Height(12)).
		WithPanel(steps("Daily range", "Each UTC day's low, high and close, counting the price carried in from the day before.",
			target{Type: query.DailyRange, Item: "$item"}).Span(full)).
		WithPanel(list("Biggest drops at the store", "The products that fell most in the time range. Glitches are left out.",
			target{Type: query.BiggestDrops, Store: "$store", Limit: 25}))
}

func flights() *builder {
	fares := target{Type: query.Fares, Route: "$route", Cabin: "$cabin"}
	history := target{Type: query.FareHistory, Route: "$route", Cabin: "$cabin"}
	cabin := dashboard.NewCustomVariableBuilder("cabin").Label("Cabin").AllowCustomValue(false).
		Values(dashboard.StringOrMap{String: new("economy,premium_economy,business,first")}).Current(selected("economy"))
	return board("Flight routes", "Which day is cheapest to fly, and how a route's fares have moved.", "now-30d").
		WithVariable(search("Narrows the list of routes, as with LIS or LIS-FCO.")).
		WithVariable(choice("route", "Route", target{Of: query.Routes, Search: "$search"})).
		WithVariable(cabin).
		WithPanel(figure("Cheapest departure", "The lowest current fare over all departure dates.", "min", fares).Span(half)).
		WithPanel(figure("Lowest in the time range", "The lowest daily minimum and median.", "min", history).Span(half)).
		WithPanel(byDeparture("Fare by departure date", "The current fare for each date.", fares)).
		WithPanel(steps("Fare history", "The minimum and median fare on each UTC day that the route was seen.", history).
			Span(full).ShowPoints(common.VisibilityModeAlways))
}

func stores() *builder {
	health := func(metric query.Metric) target {
		return target{Type: query.StoreHealth, Metric: metric, Store: "$store"}
	}
	return board("Store health", "How much each store is asked, how it answers, and whether its prices can be trusted.", "now-24h").
		WithVariable(choice("store", "Store", target{Of: query.Stores}).Multi(true)).
		Annotation(marks("Pauses", "red", target{Events: query.PauseEvents, Store: "$store"})).
		WithPanel(counts("Checks", "Checks of any outcome.", health(query.Checks))).
		WithPanel(lines("Answered 304", "The share of checks that the store answered without sending the page.", health(query.UnchangedShare), "mean").
			Unit("percentunit").Min(0).Max(1)).
		WithPanel(counts("Answered 429", "The store asked for fewer requests. If it keeps asking, lower the rate.", health(query.Throttled))).
		WithPanel(counts("Unreadable pages", "Pages that gave no usable price. A jump often follows a redesign.", health(query.Unreadable))).
		WithPanel(counts("Glitches", "Prices that were held, and gone at the next check. Nobody was told of them.", health(query.Glitches))).
		WithPanel(lines("Pauses", "While a store is paused its prices are quarantined and its alerts wait.", health(query.Pauses), "max").
			LineInterpolation(common.LineInterpolationStepAfter).FillOpacity(30).Min(0).Decimals(0))
}

func pipeline() *builder {
	notifications := func(metric query.Metric) target { return target{Type: query.Notifications, Metric: metric} }
	lag := target{Type: query.StageLag}
	return board("Alerts and pipeline", "What users were told, what was kept back and why, and how fast.", "now-24h").
		Annotation(marks("Pauses", "red", target{Events: query.PauseEvents})).
		WithPanel(figure("Told", "Notifications sent in the time range.", "sum", notifications(query.Told))).
		WithPanel(figure("Withheld", "Notifications not sent in the time range, by reason.", "sum", notifications(query.Withheld))).
		WithPanel(figure("Backlog", "Records that each stage has yet to finish.", "lastNotNull", lag)).
		WithPanel(counts("Told over time", "Notifications that reached a channel.", notifications(query.Told))).
		WithPanel(counts("Withheld, and why", "Notifications that were not sent, by reason.", notifications(query.Withheld))).
		WithPanel(lines("From sighting to delivery", "It includes holds, digests and quiet hours.", notifications(query.Delay), "lastNotNull", "max").
			Unit("s").Min(0).ShowPoints(common.VisibilityModeAlways)).
		WithPanel(lines("Stage lag", "Records waiting for each stage. A line that keeps rising needs more processes in that role.", lag, "lastNotNull", "max").
			Min(0).Decimals(0))
}
