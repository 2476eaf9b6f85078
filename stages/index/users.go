package index

import (
	"context"

	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// userIndex applies the users topic to Redis. It has no tables, but runs as a Stage so that its offset is
// kept in Redis: if Redis loses the users, it loses the offset too, and the topic is read again.
type userIndex struct{ catalog *catalog.Catalog }

func (x userIndex) handle(ctx context.Context, batch *pipeline.Batch[*schemas.UserEvent]) error {
	records := make([]catalog.Versioned[*schemas.UserEvent], len(batch.Records))
	for i, record := range batch.Records {
		records[i] = catalog.Versioned[*schemas.UserEvent]{Event: record.Event, Version: record.Offset}
	}
	deleted, err := x.catalog.ApplyUsers(ctx, records)
	if err != nil {
		return err
	}
	for _, deletion := range catalog.DeletionsForLateEdits(records, deleted) {
		pipeline.Users.Emit(batch.Tx, deletion)
	}
	return nil
}
