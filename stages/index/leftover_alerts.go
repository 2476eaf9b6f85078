package index

import (
	"context"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// noticeLife is how long an alert that has no watch stays in its topic, as its delivery does.
const noticeLife = 30 * 24 * time.Hour

// deleteLeftoverAlerts ends old notices, and the alerts of watches that are gone. A live watch's
// last alert stays, since a restore learns from it what the watch was told.
func (j *janitor) deleteLeftoverAlerts(ctx context.Context) error {
	alerts, err := pipeline.Alerts.Leftovers(ctx, j.p, j.endedAlerts)
	if err != nil {
		return err
	}
	owners := map[catalog.Ref]uint64{}
	for _, alert := range alerts {
		if alert.GetWatchId() != 0 {
			owners[refOf(alert)] = alert.GetUserId()
		}
	}
	// Redis may be catching up, so the topic has the last word on whether a watch is gone.
	if err := catalog.DropRecordedWatches(ctx, j.p, owners); err != nil {
		return err
	}
	alerts = slices.DeleteFunc(alerts, func(alert *schemas.Alert) bool {
		return alert.GetWatchId() != 0 && owners[refOf(alert)] == 0
	})

	// The match stage is told first, since nothing else would lead to what it remembers of these watches.
	var rematches []*schemas.PriceEvent
	for ref, owner := range owners {
		rematches = append(rematches, rematchOf(ref, owner))
	}
	if _, err := pipeline.Prices.Publish(ctx, j.p, rematches...); err != nil {
		return err
	}
	return pipeline.Alerts.PublishTombstones(ctx, j.p, alerts...)
}

func (j *janitor) endedAlerts(ctx context.Context, records []pipeline.Record[*schemas.Alert]) ([]bool, error) {
	var (
		refs       []catalog.Ref
		recipients []uint64
	)
	for _, record := range records {
		if alert := record.Event; alert.GetWatchId() != 0 {
			refs = append(refs, refOf(alert))
		} else {
			recipients = append(recipients, alert.GetUserId())
		}
	}
	watches, err := j.catalog.WatchesByRef(ctx, refs)
	if err != nil {
		return nil, err
	}
	deletedUsers, err := j.catalog.DeletedUsers(ctx, recipients)
	if err != nil {
		return nil, err
	}
	ended := make([]bool, len(records))
	for i, record := range records {
		if alert := record.Event; alert.GetWatchId() != 0 {
			ended[i] = refOf(alert).SubjectID != 0 && watches[refOf(alert)] == nil
		} else {
			ended[i] = time.Since(record.Time) > noticeLife || slices.Contains(deletedUsers, alert.GetUserId())
		}
	}
	return ended, nil
}

func refOf(alert *schemas.Alert) catalog.Ref {
	return catalog.Ref{SubjectID: alert.GetItem().SubjectID(), WatchID: alert.GetWatchId()}
}
