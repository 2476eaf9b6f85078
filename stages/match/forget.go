package match

import (
	"context"

	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/match"
)

// forgetWatches deletes the alert logs of deleted watches, and has compaction drop their alerts from the topic.
// The tombstones come from this stage so that they follow every alert that it made.
func (m *matcher) forgetWatches(ctx context.Context, deleted []request) error {
	var keys []string
	for _, r := range deleted {
		for _, kind := range rules.Kinds {
			keys = append(keys, latest.AlertLogKey(r.WatchID, kind))
		}
	}
	logs, err := AlertLogs.Load(ctx, m.Tx, keys)
	if err != nil {
		return err
	}
	for _, r := range deleted {
		for _, kind := range rules.Kinds {
			key := latest.AlertLogKey(r.WatchID, kind)
			if logs[key] == nil {
				continue
			}
			delete(logs, key)
			AlertLogs.Delete(m.Tx, key)
			if r.ownerID != 0 {
				pipeline.Alerts.EmitTombstone(m.Tx, &schemas.Alert{WatchId: r.WatchID, UserId: r.ownerID, Kind: kind})
			}
		}
	}
	return nil
}
