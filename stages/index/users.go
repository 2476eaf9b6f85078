package index

import (
	"context"
	"log/slog"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

type userIndex struct {
	catalog *catalog.Catalog
	logger  *slog.Logger
}

func (x userIndex) handle(ctx context.Context, records []pipeline.Record[*schemas.UserEvent]) error {
	usable := make([]catalog.Versioned[*schemas.UserEvent], 0, len(records))
	for _, record := range records {
		if err := catalog.ValidateUserEvent(record.Event); err != nil {
			x.logger.WarnContext(ctx, "skipped a record of the users topic", "partition", record.Partition, "offset", record.Offset, "cause", err)
			continue
		}
		usable = append(usable, catalog.Versioned[*schemas.UserEvent]{Event: record.Event, Version: record.Offset})
	}
	_, err := x.catalog.ApplyUsers(ctx, usable)
	return err
}
