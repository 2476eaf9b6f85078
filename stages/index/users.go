package index

import (
	"context"

	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// userIndex has no tables. It runs as a Stage for the checkpoint, which Redis loses together with the users.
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
	for _, deletion := range catalog.Overruled(records, deleted) {
		pipeline.Users.Emit(batch.Tx, deletion)
	}
	return nil
}
