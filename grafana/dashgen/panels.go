package main

import (
	"github.com/grafana/grafana-foundation-sdk/go/barchart"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

const tag = "pricetide"

// Widths on Grafana's grid.
const (
	full  = 24
	half  = full / 2
	third = full / 3
)

//nolint:staticcheck // The classic format is the one that every supported Grafana provisions.
type builder = dashboard.DashboardBuilder

// newDashboard is an empty dashboard. It is in UTC, as the daily rollups are.
func newDashboard(title, description, from string) *builder {
	others := dashboard.NewDashboardLinkBuilder("pricetide").
		Type(dashboard.DashboardLinkTypeDashboards).Tags([]string{tag})
	//nolint:staticcheck // As for builder.
	return dashboard.NewDashboardBuilder(title).Description(description).Tags([]string{tag}).Link(others).
		Time(from, "now").Timezone("utc").Refresh("1m").Tooltip(dashboard.DashboardCursorSyncCrosshair)
}

// lineChart leaves gaps open. It sets no unit, since the plugin gives each price its currency.
func lineChart(title, description string, data target, legend ...string) *timeseries.PanelBuilder {
	return timeseries.NewPanelBuilder().Title(title).Description(description).Datasource(source).WithTarget(data).
		Span(half).Height(9).LineWidth(2).SpanNulls(common.BoolOrFloat64{Bool: new(false)}).
		Tooltip(common.NewVizTooltipOptionsBuilder().
			Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending)).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).
			DisplayMode(common.LegendDisplayModeTable).Placement(common.LegendPlacementBottom).Calcs(legend))
}

// stepChart is for a value that holds until it changes: a slope would show prices that nobody was offered.
func stepChart(title, description string, data target) *timeseries.PanelBuilder {
	return lineChart(title, description, data, "lastNotNull", "min", "max").
		LineInterpolation(common.LineInterpolationStepAfter)
}

// countChart stacks events per interval.
func countChart(title, description string, data target) *timeseries.PanelBuilder {
	return lineChart(title, description, data, "sum").Min(0).Decimals(0).
		DrawStyle(common.GraphDrawStyleBars).BarAlignment(common.BarAlignmentAfter).LineWidth(1).FillOpacity(70).
		Stacking(common.NewStackingConfigBuilder().Mode(common.StackingModeNormal))
}

// statPanel reduces each series to one number, by one of Grafana's calculations.
func statPanel(title, description, calculation string, data target) *stat.PanelBuilder {
	return stat.NewPanelBuilder().Title(title).Description(description).Datasource(source).WithTarget(data).
		Span(third).Height(4).GraphMode(common.BigValueGraphModeNone).ColorMode(common.BigValueColorModeNone).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{calculation}))
}

func tablePanel(title, description string, data target) *table.PanelBuilder {
	return table.NewPanelBuilder().Title(title).Description(description).Datasource(source).WithTarget(data).
		Span(full).Height(10).Filterable(true)
}

// departureChart is a bar chart, as a time series would hide dates that lie after the dashboard's time range.
func departureChart(title, description string, data target) *barchart.PanelBuilder {
	return barchart.NewPanelBuilder().Title(title).Description(description).Datasource(source).WithTarget(data).
		Span(full).Height(10).Min(0).XTickLabelSpacing(100).
		OverrideByFieldType("time", []dashboard.DynamicConfigValue{{Id: "unit", Value: "time:ddd D MMM"}})
}
