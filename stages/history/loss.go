package history

import (
	"context"
	"fmt"
	"time"

	"github.com/pricetide/pricetide/internal/base/topics"
	"github.com/pricetide/pricetide/internal/view/notice"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const lossTimeLayout = "2006-01-02 15:04 MST"

// announceLoss sends the admins a notice of what ClickHouse has lost, and how much of it the topics still hold.
// Only this sink does, so that one loss gives one notice.
func (w *priceWriter) announceLoss(ctx context.Context, rewind pipeline.Rewind) error {
	logID, err := topics.Of(w.p).LogID(ctx, pipeline.Prices.Name())
	if err != nil {
		return err
	}
	knewLog, err := w.db.KnowsLog(ctx, logID)
	if err != nil {
		return err
	}
	lostParts, err := w.db.HasLostParts(ctx)
	if err != nil {
		return err
	}
	var detail string
	switch {
	case rewind.Unmarked && lostParts:
		w.rebuildBelow = rewind.Missing
		detail = "ClickHouse had broken or missing files; it keeps the broken ones in its tables' detached folders. " +
			replayed(rewind) + " Older rows that were in those files are not recovered."
	case rewind.Unmarked && knewLog:
		return nil // The rows are there, and were written before bookmarks were kept.
	case rewind.Newest.IsZero():
		detail = "ClickHouse had lost its history. " + replayed(rewind) + " Any history before that is not recovered."
	case rewind.Expired:
		detail = fmt.Sprintf("ClickHouse had lost its history after %s. %s The history between is not recovered.",
			rewind.Newest.UTC().Format(lossTimeLayout), replayed(rewind))
	default:
		detail = fmt.Sprintf("ClickHouse had lost its history after %s. The topics still hold all those prices, "+
			"which are being written again.", rewind.Newest.UTC().Format(lossTimeLayout))
	}
	detail += " Lost checks come back for 7 days and notifications for 30; samples of stage lag do not."
	w.p.Logger().Warn("rebuilding history", "result", detail)
	repaired := notice.Notice{
		Kind: schemas.AlertKind_ALERT_KIND_REPAIRED, Subject: "ClickHouse", Detail: detail, At: time.Now(),
	}
	return repaired.Publish(ctx, w.p)
}

func replayed(rewind pipeline.Rewind) string {
	if rewind.Oldest.IsZero() {
		return "The topics hold no prices to write again."
	}
	since := rewind.Oldest.UTC().Format(lossTimeLayout)
	return "The prices that were recorded or imported since " + since + " are being written again from the topics."
}
