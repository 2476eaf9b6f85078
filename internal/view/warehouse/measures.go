package warehouse

import (
	"context"
	"fmt"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// Measure is a figure about pricetide's own work that can be followed over time.
type Measure int

// The measures up to Glitches have a series for each store.
const (
	Checks         Measure = iota
	UnchangedShare         // Of page checks, those answered 304.
	Throttled              // Checks answered 429.
	Unreadable             // Pages that came, but gave no single price.
	Glitches
	Told     // By the rule that fired.
	Withheld // By reason.
	Delay    // Seconds from sighting to delivery: the median and p95.
	StageLag // The most records waiting, by stage.
)

// Series has a measure's value for each step of time that has one, oldest first.
type Series struct {
	Name   string
	Starts []time.Time
	Values []float64
}

// aggregate is the parts of a measure's query.
type aggregate struct{ name, value, from, at, where string }

const (
	fromChecks        = "internal_checks FINAL"
	fromNotifications = "internal_notifications FINAL"
)

var aggregates = map[Measure]aggregate{
	Checks:         {"store", "count()", fromChecks, "observed_at", inStores},
	UnchangedShare: {"store", "avg(http_status = 304)", fromChecks, "observed_at", inStores + " AND http_status != 0"},
	Throttled:      {"store", "countIf(http_status = 429)", fromChecks, "observed_at", inStores},
	Unreadable:     {"store", "countIf(status IN ('no_price', 'ambiguous'))", fromChecks, "observed_at", inStores},
	Glitches:       {"store", "count()", "verdicts", "observed_at", inStores + " AND verdict = 'glitch'"},
	Told:           {"if(rule = '', kind, rule)", "count()", fromNotifications, "updated_at", inStores + " AND status = 'sent'"},
	Withheld:       {"reason", "count()", fromNotifications, "updated_at", inStores + " AND status IN ('withheld', 'withdrawn')"},
	Delay: {
		"statistic", "quantiles(0.5, 0.95)(dateDiff('millisecond', observed_at, updated_at))[if(name = 'median', 1, 2)] / 1000",
		fromNotifications + " ARRAY JOIN ['median', 'p95'] AS statistic", "updated_at",
		inStores + " AND status = 'sent' AND toUnixTimestamp64Milli(observed_at) > 0",
	},
	StageLag: {"stage", "max(records)", "stage_lag", "sampled_at", "true"},
}

// Series gives up to limit series of a measure, by name. Steps are whole seconds, and count from 1970.
func (db *DB) Series(ctx context.Context, measure Measure, scope Scope, step time.Duration, limit int) ([]Series, error) {
	parts, ok := aggregates[measure]
	if !ok {
		return nil, fmt.Errorf("clickhouse: no measure has the number %d", measure)
	}
	scan := func(row driver.Rows) (series Series, err error) {
		err = row.Scan(&series.Name, &series.Starts, &series.Values)
		return series, err
	}
	return collect(ctx, db, scan, fmt.Sprintf(`
		SELECT name, arraySort(groupArray(start)), arraySort((v, s) -> s, groupArray(value), groupArray(start))
		FROM (
			SELECT toString(%s) AS name, toDateTime(intDiv(toUnixTimestamp(%s), $5) * $5, 'UTC') AS start, toFloat64(%s) AS value
			FROM %s WHERE %s AND %s GROUP BY name, start
		) GROUP BY name ORDER BY name LIMIT $6`, parts.name, parts.at, parts.value, parts.from, during(parts.at), parts.where),
		append(scope.args(max(1, int(step.Seconds()))), limitOrAll(limit))...)
}
