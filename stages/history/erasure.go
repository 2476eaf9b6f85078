package history

import (
	"context"
	"fmt"
	"slices"

	"github.com/pricetide/pricetide/internal/catalog"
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
	if err := e.db.recordOutcomes(ctx, records); err != nil {
		return err
	}
	userIDs := make([]uint64, len(records))
	for i, record := range records {
		userIDs[i] = max(record.Event.GetOutcome().GetAlert().GetUserId(), record.Event.GetAttempt().GetUserId())
	}
	slices.Sort(userIDs)
	deleted, err := e.catalog.DeletedUsers(ctx, slices.Compact(userIDs))
	if err != nil {
		return err
	}
	return e.deleteRows(ctx, deleted)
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
