package index

import (
	"context"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

type userIndex struct{ catalog *catalog.Catalog }

// stage has no tables. It is a Stage for its checkpoint, which Redis loses together with the users.
func (x userIndex) stage() pipeline.Stage[*schemas.UserEvent] {
	return pipeline.Stage[*schemas.UserEvent]{
		Name: "index-users", Input: pipeline.Users, Validate: catalog.ValidateUserEvent,
		Handle: func(ctx context.Context, batch *pipeline.Batch[*schemas.UserEvent]) error {
			return x.handle(ctx, batch.Records)
		},
		Recovery: pipeline.Recovery{Replay: true, Truncated: x.catalog.DemoteUsers},
	}
}

func (x userIndex) handle(ctx context.Context, records []pipeline.Record[*schemas.UserEvent]) error {
	versioned := make([]catalog.Versioned[*schemas.UserEvent], len(records))
	for i, record := range records {
		versioned[i] = catalog.Versioned[*schemas.UserEvent]{Event: record.Event, Version: record.Offset}
	}
	_, err := x.catalog.ApplyUsers(ctx, versioned)
	return err
}
