package match

import (
	"context"

	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// forgetWatches drops what deleted watches were told, and has compaction drop their alerts.
// The tombstones come from this stage so that they follow every alert that it made.
func (m *matcher) forgetWatches(ctx context.Context, deleted []request) error {
	var keys []string
	for _, request := range deleted {
		for _, kind := range alertKinds {
			keys = append(keys, latest.AlertLogKey(request.WatchID, kind))
		}
	}
	told, err := AlertLogs.Load(ctx, m.Tx, keys)
	if err != nil {
		return err
	}
	for _, request := range deleted {
		for _, kind := range alertKinds {
			key := latest.AlertLogKey(request.WatchID, kind)
			if told[key] == nil {
				continue
			}
			delete(told, key)
			AlertLogs.Delete(m.Tx, key)
			if request.owner != 0 {
				alert := &schemas.Alert{WatchId: request.WatchID, UserId: request.owner, Kind: kind}
				pipeline.Alerts.EmitTombstone(m.Tx, alert)
			}
		}
	}
	return nil
}
