package clickhouse

import (
	"context"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

var storeEventsTable = table[*schemas.StoreEvent]{name: "internal_store_events", columns: storeEventColumns}

var storeEventColumns = []column[*schemas.StoreEvent]{
	columnOf("store", (*schemas.StoreEvent).GetStore),
	columnOf("occurred_at", (*schemas.StoreEvent).GetAtMs),
	enumColumn("action", (*schemas.StoreEvent).GetAction),
	columnOf("reason", (*schemas.StoreEvent).GetReason),
	columnOf("decided_by", deciderOf),
	columnOf("evidence", (*schemas.StoreEvent).GetDetail),
	suspectsColumn("item_id", func(s *schemas.Suspect) uint64 { return s.GetItem().GetId() }),
	suspectsColumn("sku", func(s *schemas.Suspect) string { return s.GetItem().GetSku() }),
	suspectsColumn("title", func(s *schemas.Suspect) string { return s.GetItem().GetTitle() }),
	suspectsColumn("accepted_price", func(s *schemas.Suspect) int64 { return s.GetAcceptedPrice().TenThousandths() }),
	suspectsColumn("accepted_currency", func(s *schemas.Suspect) string { return s.GetAcceptedPrice().GetCurrency() }),
	suspectsColumn("read_price", func(s *schemas.Suspect) int64 { return s.GetReadPrice().TenThousandths() }),
	suspectsColumn("read_currency", func(s *schemas.Suspect) string { return s.GetReadPrice().GetCurrency() }),
}

// suspectsColumn is an array with one value for each of an event's suspects.
func suspectsColumn[V any](name string, value func(*schemas.Suspect) V) column[*schemas.StoreEvent] {
	return columnOf("suspects."+name, func(event *schemas.StoreEvent) []V {
		values := make([]V, len(event.GetSuspects()))
		for i, suspect := range event.GetSuspects() {
			values[i] = value(suspect)
		}
		return values
	})
}

func deciderOf(event *schemas.StoreEvent) string {
	if event.GetReason() == state.ReasonOperator {
		return "operator"
	}
	return "guard"
}

func (db *DB) writeStoreEvents(ctx context.Context, records []pipeline.Record[*schemas.PriceEvent]) error {
	var events []*schemas.StoreEvent
	for _, record := range records {
		if event := record.Event.GetStore(); event != nil {
			events = append(events, event)
		}
	}
	return storeEventsTable.insert(ctx, db, events)
}
