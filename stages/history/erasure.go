package history

import (
	"context"
	"slices"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

type deliveryRecord = pipeline.Record[*schemas.DeliveryEvent]

// eraser keeps deleted users' notifications and attempts out of ClickHouse. A row is either written
// before erase runs, or recordOutcomes finds its user deleted afterwards.
type eraser struct {
	db      *clickhouse.DB
	catalog *catalog.Catalog
}

func (e eraser) erase(ctx context.Context, records []pipeline.Record[*schemas.UserEvent]) error {
	var deletions []catalog.Versioned[*schemas.UserEvent]
	var userIDs []uint64
	for _, record := range records {
		if user := record.Event.GetUser(); user.GetDeleted() {
			deletion := catalog.Versioned[*schemas.UserEvent]{Event: record.Event, Version: record.Offset}
			deletions = append(deletions, deletion)
			userIDs = append(userIDs, user.GetId())
		}
	}
	// Mark the users deleted in Redis first. From then on, recordOutcomes leaves no new row of theirs.
	if _, err := e.catalog.ApplyUsers(ctx, deletions); err != nil {
		return err
	}
	return e.db.EraseUsers(ctx, userIDs)
}

func (e eraser) recordOutcomes(ctx context.Context, records []deliveryRecord) error {
	// A replay brings the records of users who were erased long ago.
	deleted, err := e.deletedAmong(ctx, records)
	if err != nil {
		return err
	}
	records = slices.DeleteFunc(slices.Clone(records), func(record deliveryRecord) bool {
		_, isDeleted := slices.BinarySearch(deleted, userOf(record.Event))
		return isDeleted
	})
	if err := e.db.WriteOutcomes(ctx, records); err != nil {
		return err
	}
	deletedSince, err := e.deletedAmong(ctx, records)
	if err != nil {
		return err
	}
	// An earlier try of this batch may have written rows for those that were left out now.
	return e.db.EraseUsers(ctx, append(deleted, deletedSince...))
}

// deletedAmong gives the ids of the records' deleted users, in order.
func (e eraser) deletedAmong(ctx context.Context, records []deliveryRecord) ([]uint64, error) {
	userIDs := make([]uint64, len(records))
	for i, record := range records {
		userIDs[i] = userOf(record.Event)
	}
	slices.Sort(userIDs)
	return e.catalog.DeletedUsers(ctx, slices.Compact(userIDs))
}

func userOf(event *schemas.DeliveryEvent) uint64 {
	return max(event.GetOutcome().GetAlert().GetUserId(), event.GetAttempt().GetUserId())
}
