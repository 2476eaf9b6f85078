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
	Sent     // By the rule that fired.
	Withheld // By reason.
	Delay    // Seconds from observation to delivery: the median and p95.
	StageLag // The most records waiting, by stage.
)

// Series has a measure's value for each step of time that has one, oldest first.
type Series struct {
	Name   string
	Starts []time.Time
	Values []float64
}

// aggregate holds the SQL fragments of a measure's query.
type aggregate struct {
	// name is the expression that names a row's series, and value is the aggregate over one step of a series.
	name, value             string
	from, timeColumn, where string
}

const (
	fromChecks        = "internal_checks FINAL"
	fromNotifications = "internal_notifications FINAL"
)

var aggregates = map[Measure]aggregate{
	Checks: {
		name:       "store",
		value:      "count()",
		from:       fromChecks,
		timeColumn: "observed_at",
		where:      inStores,
	},
	UnchangedShare: {
		name:       "store",
		value:      "avg(http_status = 304)",
		from:       fromChecks,
		timeColumn: "observed_at",
		where:      inStores + " AND http_status != 0",
	},
	Throttled: {
		name:       "store",
		value:      "countIf(http_status = 429)",
		from:       fromChecks,
		timeColumn: "observed_at",
		where:      inStores,
	},
	Unreadable: {
		name:       "store",
		value:      "countIf(status IN ('no_price', 'ambiguous'))",
		from:       fromChecks,
		timeColumn: "observed_at",
		where:      inStores,
	},
	Glitches: {
		name:       "store",
		value:      "count()",
		from:       "verdicts",
		timeColumn: "observed_at",
		where:      inStores + " AND verdict = 'glitch'",
	},
	Sent: {
		name:       "if(rule = '', kind, rule)",
		value:      "count()",
		from:       fromNotifications,
		timeColumn: "updated_at",
		where:      inStores + " AND status = 'sent'",
	},
	Withheld: {
		name:       "reason",
		value:      "count()",
		from:       fromNotifications,
		timeColumn: "updated_at",
		where:      inStores + " AND status IN ('withheld', 'withdrawn')",
	},
	Delay: {
		name: "statistic",
		value: "quantiles(0.5, 0.95)(dateDiff('millisecond', observed_at, updated_at))" +
			"[if(name = 'median', 1, 2)] / 1000",
		from:       fromNotifications + " ARRAY JOIN ['median', 'p95'] AS statistic",
		timeColumn: "updated_at",
		where:      inStores + " AND status = 'sent' AND toUnixTimestamp64Milli(observed_at) > 0",
	},
	StageLag: {
		name:       "stage",
		value:      "max(records)",
		from:       "stage_lag",
		timeColumn: "sampled_at",
		where:      "true",
	},
}

// query gives a row for each series. After the scope's arguments, $5 is the step in seconds and $6 the limit.
func (a aggregate) query() string {
	return `
		SELECT name, arraySort(groupArray(start)), arraySort((v, s) -> s, groupArray(value), groupArray(start))
		FROM (
			SELECT toString(` + a.name + `) AS name,
				toDateTime(intDiv(toUnixTimestamp(` + a.timeColumn + `), $5) * $5, 'UTC') AS start,
				toFloat64(` + a.value + `) AS value
			FROM ` + a.from + ` WHERE ` + during(a.timeColumn) + ` AND ` + a.where + `
			GROUP BY name, start
		) GROUP BY name ORDER BY name LIMIT $6`
}

// Series gives up to limit series of a measure, by name. Steps are whole seconds, and count from 1970.
func (db *DB) Series(ctx context.Context, m Measure, scope Scope, step time.Duration, limit int) ([]Series, error) {
	parts, ok := aggregates[m]
	if !ok {
		return nil, fmt.Errorf("clickhouse: no measure has the number %d", m)
	}
	scan := func(row driver.Rows) (series Series, err error) {
		err = row.Scan(&series.Name, &series.Starts, &series.Values)
		return series, err
	}
	stepSeconds := max(1, int(step.Seconds()))
	return collect(ctx, db, scan, parts.query(), scope.args(stepSeconds, limitOrAll(limit))...)
}
