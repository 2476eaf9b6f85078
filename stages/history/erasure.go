package history

import (
	"context"
	"fmt"
	"slices"

	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// usersPerErasure keeps a statement within ClickHouse's limit on its size.
const usersPerErasure = 5000

// eraser keeps deleted users' notifications and attempts out of ClickHouse. A row is either written
// before erase runs, or recordOutcomes finds its user deleted afterwards.
type eraser struct {
	db      database
	catalog *catalog.Catalog
}

func (e eraser) erase(ctx context.Context, records []pipeline.Record[*schemas.UserEvent]) error {
	var deletions []catalog.Versioned[*schemas.UserEvent]
	var userIDs []uint64
	for _, record := range records {
		if user := record.Event.GetUser(); user.GetDeleted() {
			deletions = append(deletions, catalog.Versioned[*schemas.UserEvent]{Event: record.Event, Version: record.Offset})
			userIDs = append(userIDs, user.GetId())
		}
	}
	// Redis must know first, for recordOutcomes to see.
	if _, err := e.catalog.ApplyUsers(ctx, deletions); err != nil {
		return err
	}
	return e.deleteRows(ctx, userIDs)
}

func (e eraser) recordOutcomes(ctx context.Context, records []pipeline.Record[*schemas.DeliveryEvent]) error {
	// A replay brings the records of users who were erased long ago.
	deleted, err := e.deletedAmong(ctx, records)
	if err != nil {
		return err
	}
	records = slices.DeleteFunc(slices.Clone(records), func(record pipeline.Record[*schemas.DeliveryEvent]) bool {
		_, isDeleted := slices.BinarySearch(deleted, userOf(record.Event))
		return isDeleted
	})
	if err := e.db.recordOutcomes(ctx, records); err != nil {
		return err
	}
	deletedSince, err := e.deletedAmong(ctx, records)
	if err != nil {
		return err
	}
	// An earlier try of this batch may have written rows for those that were left out now.
	return e.deleteRows(ctx, append(deleted, deletedSince...))
}

// deletedAmong gives the ids of the records' deleted users, in order.
func (e eraser) deletedAmong(ctx context.Context, records []pipeline.Record[*schemas.DeliveryEvent]) ([]uint64, error) {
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

// deleteRows rewrites the parts, where a lightweight DELETE would only hide the rows.
func (e eraser) deleteRows(ctx context.Context, userIDs []uint64) error {
	for some := range slices.Chunk(userIDs, usersPerErasure) {
		for _, table := range [...]string{notificationsTable.name, attemptsTable.name} {
			if err := e.db.conn.Exec(ctx, "ALTER TABLE "+table+" DELETE WHERE user_id IN ?", some); err != nil {
				return fmt.Errorf("erase users from %s: %w", table, err)
			}
		}
	}
	return nil
}
