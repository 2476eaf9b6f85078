package history

import (
	"context"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// watchWriter records the watches, without their owners, for the view watch_demand.
type watchWriter struct {
	p  *pipeline.Pipeline
	db *clickhouse.DB
}

func (w watchWriter) write(ctx context.Context, records []pipeline.Record[*schemas.Watch]) error {
	epoch, err := epochOf(ctx, w.p, w.db, pipeline.Watches.Name())
	if err != nil {
		return err
	}
	return w.db.WriteWatches(ctx, epoch, records)
}
