package latest

import (
	"context"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// AlertLogKey is the key of a watch's alert log for one kind of alert.
func AlertLogKey(watchID uint64, kind schemas.AlertKind) string {
	return ident.Pack(watchID) + string(rune(kind))
}

// AlertLogs gives each watch's log of price drop alerts, or nil if it has had none.
func (v View) AlertLogs(ctx context.Context, watches []*schemas.Watch) (map[*schemas.Watch]*state.AlertLog, error) {
	return peek(ctx, v.p, v.tables.AlertLogs, watches, func(watch *schemas.Watch) pipeline.Lookup {
		return pipeline.Lookup{
			Route: ident.Format(watch.GetItem().SubjectID()),
			Key:   AlertLogKey(watch.GetId(), schemas.AlertKind_ALERT_KIND_PRICE_DROP),
		}
	})
}
