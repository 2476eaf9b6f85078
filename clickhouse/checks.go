package clickhouse

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// checkRow is a row of internal_checks.
type checkRow struct {
	*schemas.Check
	store   string
	changed bool
}

var checksTable = table[checkRow]{name: "internal_checks", columns: []column[checkRow]{
	columnOf("store", func(c checkRow) string { return c.store }),
	columnOf("item_id", checkRow.GetItemId),
	columnOf("observed_at", checkRow.GetObservedAtMs),
	enumColumn("status", checkRow.GetStatus),
	columnOf("http_status", func(c checkRow) uint16 { return uint16(c.GetHttpStatus()) }),
	enumColumn("source", checkRow.GetSource),
	columnOf("changed", func(c checkRow) bool { return c.changed }),
}}

// WriteChecks records the checks that are within their retention.
func (db *DB) WriteChecks(ctx context.Context, records []pipeline.Record[*schemas.ChangeEvent]) error {
	keptDays := db.retention.CheckDays
	// Late readings from years ago would each make a part, only for it to be dropped.
	expiredMs := time.Now().AddDate(0, 0, -keptDays).UnixMilli()
	count := len(records)
	for _, record := range records {
		count += len(record.Event.GetChecks().GetChecks())
	}
	rows := make([]checkRow, 0, count)
	add := func(row checkRow) {
		if keptDays == 0 || row.GetObservedAtMs() > expiredMs {
			rows = append(rows, row)
		}
	}
	for _, record := range records {
		switch event := record.Event.GetEvent().(type) {
		case *schemas.ChangeEvent_Change:
			add(checkOfChange(event.Change))
		case *schemas.ChangeEvent_Checks:
			for _, check := range event.Checks.GetChecks() {
				add(checkRow{Check: check, store: event.Checks.GetStore()})
			}
		}
	}
	return checksTable.insert(ctx, db, rows)
}

func checkOfChange(change *schemas.Change) checkRow {
	observation := change.GetObservation()
	return checkRow{
		Check: &schemas.Check{
			ItemId:       observation.GetItem().GetId(),
			ObservedAtMs: observation.GetObservedAtMs(),
			Status:       observation.GetStatus(),
			HttpStatus:   observation.GetHttpStatus(),
			Source:       observation.GetSource(),
		},
		store:   observation.GetItem().GetStore(),
		changed: !change.GetLate(),
	}
}
