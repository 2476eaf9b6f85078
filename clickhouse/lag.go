package clickhouse

import (
	"context"
	"time"
)

// lagRow is a row of internal_stage_lag.
type lagRow struct {
	stage   string
	at      time.Time
	records int64
}

var lagTable = table[lagRow]{name: "internal_stage_lag", columns: []column[lagRow]{
	columnOf("stage", func(l lagRow) string { return l.stage }),
	columnOf("sampled_at", func(l lagRow) time.Time { return l.at }),
	columnOf("records", func(l lagRow) uint64 { return uint64(l.records) }),
}}

// WriteLags records how many records each stage had yet to read at a time.
func (db *DB) WriteLags(ctx context.Context, at time.Time, lags map[string]int64) error {
	rows := make([]lagRow, 0, len(lags))
	for stage, records := range lags {
		rows = append(rows, lagRow{stage: stage, at: at, records: records})
	}
	return lagTable.insert(ctx, db, rows)
}
