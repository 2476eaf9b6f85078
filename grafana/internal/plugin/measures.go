package plugin

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"github.com/pricetide/pricetide/grafana/internal/query"
	"github.com/pricetide/pricetide/internal/view/warehouse"
)

const maxSeries = 1000

// metric says how a measure is shown.
type metric struct {
	measure warehouse.Measure
	// label is the Grafana label that holds each series' name, and unit is one of Grafana's units.
	label, unit string
	// isCount makes a step without rows zero. Otherwise its value is unknown.
	isCount bool
}

// count is a metric that counts events.
func count(measure warehouse.Measure, label string) metric {
	return metric{measure: measure, label: label, unit: "short", isCount: true}
}

var (
	storeMetrics = map[query.Metric]metric{
		query.Checks:         count(warehouse.Checks, "store"),
		query.UnchangedShare: {measure: warehouse.UnchangedShare, label: "store", unit: "percentunit"},
		query.Throttled:      count(warehouse.Throttled, "store"),
		query.Unreadable:     count(warehouse.Unreadable, "store"),
		query.Glitches:       count(warehouse.Glitches, "store"),
		// Pauses have no measure: pausedSeries derives them from events.
		query.Pauses: {label: "store", unit: "short", isCount: true},
	}
	notificationMetrics = map[query.Metric]metric{
		query.Sent:     count(warehouse.Sent, "reason"),
		query.Withheld: count(warehouse.Withheld, "reason"),
		query.Delay:    {measure: warehouse.Delay, label: "statistic", unit: "s"},
	}
	stageLag = metric{measure: warehouse.StageLag, label: "stage", unit: "short"}
)

// chosenMetric draws the metric that the request names, which must be one of metrics.
func (s *source) chosenMetric(ctx context.Context, r request, metrics map[query.Metric]metric) (data.Frames, error) {
	m, ok := metrics[r.Metric]
	if !ok {
		names := slices.Sorted(maps.Keys(metrics))
		return nil, badQuery("%.40q is not a metric of %s: use one of %s", r.Metric, r.Type, names)
	}
	return s.metricFrames(ctx, r, m)
}

func (s *source) metricFrames(ctx context.Context, r request, m metric) (data.Frames, error) {
	all, err := s.readSeries(ctx, r, m)
	if err != nil {
		return nil, err
	}
	if len(all) > maxSeries {
		return nil, badQuery("it gives over %d series: choose some stores", maxSeries)
	}
	var frames data.Frames
	for _, series := range all {
		times, values := m.fill(series, r)
		field := data.NewField(string(r.Type), data.Labels{m.label: series.Name}, values)
		field.SetConfig(&data.FieldConfig{Unit: m.unit, DisplayNameFromDS: series.Name})
		frames = append(frames, seriesFrame(times, field))
	}
	return orNoData(frames), nil
}

func (s *source) readSeries(ctx context.Context, r request, m metric) ([]warehouse.Series, error) {
	if r.Type == query.StoreHealth && r.Metric == query.Pauses {
		return s.pausedSeries(ctx, r)
	}
	return s.db.Series(ctx, m.measure, r.Scope, r.step, maxSeries+1)
}

// pausedSeries gives a 1 for each step in which a store was paused, however long ago that began.
func (s *source) pausedSeries(ctx context.Context, r request) ([]warehouse.Series, error) {
	pauses, err := s.db.PauseEvents(ctx, r.Scope, 0)
	steps := map[string][]time.Time{}
	for _, pause := range pauses {
		start := later(pause.Start, r.From)
		end := earlier(pause.End, r.To)
		for at := r.stepOf(start); at.Before(end); at = at.Add(r.step) {
			steps[pause.Store] = append(steps[pause.Store], at)
		}
	}
	var all []warehouse.Series
	for _, store := range slices.Sorted(maps.Keys(steps)) {
		slices.SortFunc(steps[store], time.Time.Compare)
		starts := slices.CompactFunc(steps[store], time.Time.Equal)
		ones := slices.Repeat([]float64{1}, len(starts))
		all = append(all, warehouse.Series{Name: store, Starts: starts, Values: ones})
	}
	return all, err
}

// stepOf gives the start of the step that a time is in. Steps count from 1970, as ClickHouse's do.
func (r request) stepOf(at time.Time) time.Time {
	seconds := int64(r.step.Seconds())
	return time.Unix(at.Unix()/seconds*seconds, 0).UTC()
}

// fill gives a value for every step of the range. The first step may be a part of one, and starts with the range.
func (m metric) fill(series warehouse.Series, r request) (times []time.Time, values []*float64) {
	next := 0
	for at := r.stepOf(r.From); at.Before(r.To); at = at.Add(r.step) {
		var value *float64
		if next < len(series.Starts) && series.Starts[next].Equal(at) {
			value = &series.Values[next]
			next++
		} else if m.isCount {
			value = new(0.0)
		}
		times = append(times, later(at, r.From))
		values = append(values, value)
	}
	return times, values
}
