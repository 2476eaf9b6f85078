package index

import (
	"context"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

type userIndex struct{ catalog *catalog.Catalog }

func (x userIndex) handle(ctx context.Context, records []pipeline.Record[*schemas.UserEvent]) error {
	versioned := make([]catalog.Versioned[*schemas.UserEvent], len(records))
	for i, record := range records {
		versioned[i] = catalog.Versioned[*schemas.UserEvent]{Event: record.Event, Version: record.Offset}
	}
	_, err := x.catalog.ApplyUsers(ctx, versioned)
	return err
}
