package history

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/internal/base/topics"
	"github.com/pricetide/pricetide/pipeline"
)

const lagInterval = 15 * time.Second

// sampleLags runs until ctx ends. A sample that fails leaves a gap.
func sampleLags(ctx context.Context, db *clickhouse.DB, p *pipeline.Pipeline) {
	ticker := time.NewTicker(lagInterval)
	defer ticker.Stop()
	for {
		if err := recordLags(ctx, db, p, time.Now()); err != nil && ctx.Err() == nil {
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
func recordLags(ctx context.Context, db *clickhouse.DB, p *pipeline.Pipeline, now time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, lagInterval)
	defer cancel()
	lags, err := topics.Of(p).Lags(ctx)
	if err != nil {
		return err
	}
	return db.WriteLags(ctx, now.Truncate(lagInterval), lags)
}
