package history

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/pipeline"
)

const lagInterval = 15 * time.Second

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

// sampleLags runs until ctx ends. A sample that fails leaves a gap.
func (db database) sampleLags(ctx context.Context, p *pipeline.Pipeline) {
	ticker := time.NewTicker(lagInterval)
	defer ticker.Stop()
	for {
		if err := db.recordLags(ctx, p, time.Now()); err != nil && ctx.Err() == nil {
			p.Logger().Warn("the stages' lag was not recorded", "cause", err)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// recordLags rounds the time, so that the samples of several processes become one row.
func (db database) recordLags(ctx context.Context, p *pipeline.Pipeline, now time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, lagInterval)
	defer cancel()
	lags, err := p.Lags(ctx)
	if err != nil {
		return err
	}
	rows := make([]lagRow, 0, len(lags))
	for stage, records := range lags {
		rows = append(rows, lagRow{stage: stage, at: now.Truncate(lagInterval), records: records})
	}
	return lagTable.insert(ctx, db, rows)
}
