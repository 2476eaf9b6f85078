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
	measure     warehouse.Measure
	label, unit string
	// A count is zero in a step without rows. Anything else is unknown there.
	isCount bool
}

var (
	storeMetrics = map[query.Metric]metric{
		query.Checks:         {warehouse.Checks, "store", "short", true},
		query.UnchangedShare: {warehouse.UnchangedShare, "store", "percentunit", false},
		query.Throttled:      {warehouse.Throttled, "store", "short", true},
		query.Unreadable:     {warehouse.Unreadable, "store", "short", true},
		query.Glitches:       {warehouse.Glitches, "store", "short", true},
		query.Pauses:         {label: "store", unit: "short", isCount: true},
	}
	notificationMetrics = map[query.Metric]metric{
		query.Told:     {warehouse.Told, "reason", "short", true},
		query.Withheld: {warehouse.Withheld, "reason", "short", true},
		query.Delay:    {warehouse.Delay, "statistic", "s", false},
	}
	stageLag = metric{warehouse.StageLag, "stage", "short", false}
)

func (s *source) measure(ctx context.Context, r request, metrics map[query.Metric]metric) (data.Frames, error) {
	m, ok := metrics[r.Metric]
	if !ok {
		return nil, badQuery("%.40q is not a metric of %s: use one of %s", r.Metric, r.Type, slices.Sorted(maps.Keys(metrics)))
	}
	return s.series(ctx, r, m)
}

func (s *source) series(ctx context.Context, r request, m metric) (data.Frames, error) {
	all, err := s.read(ctx, r, m)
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
		frames = append(frames, seriesFrame(times, field.SetConfig(&data.FieldConfig{Unit: m.unit, DisplayNameFromDS: series.Name})))
	}
	return orNoData(frames), nil
}

func (s *source) read(ctx context.Context, r request, m metric) ([]warehouse.Series, error) {
	if r.Type == query.StoreHealth && r.Metric == query.Pauses {
		return s.paused(ctx, r)
	}
	return s.db.Series(ctx, m.measure, r.Scope, r.step, maxSeries+1)
}

// paused gives a 1 for each step in which a store was paused, however long ago that began.
func (s *source) paused(ctx context.Context, r request) ([]warehouse.Series, error) {
	pauses, err := s.db.PauseEvents(ctx, r.Scope, 0)
	steps := map[string][]time.Time{}
	for _, pause := range pauses {
		for at := r.stepOf(later(pause.Start, r.From)); at.Before(earlier(pause.End, r.To)); at = at.Add(r.step) {
			steps[pause.Store] = append(steps[pause.Store], at)
		}
	}
	var all []warehouse.Series
	for _, store := range slices.Sorted(maps.Keys(steps)) {
		slices.SortFunc(steps[store], time.Time.Compare)
		starts := slices.CompactFunc(steps[store], time.Time.Equal)
		all = append(all, warehouse.Series{Name: store, Starts: starts, Values: slices.Repeat([]float64{1}, len(starts))})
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
		times, values = append(times, later(at, r.From)), append(values, value)
	}
	return times, values
}
