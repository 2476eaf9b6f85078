package history

import (
	"context"
	"fmt"
	"time"

	"github.com/pricetide/pricetide/internal/view/notice"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const lossTimeLayout = "2006-01-02 15:04 MST"

// rewinding tells the admins what history comes back. It speaks for all five sinks, since prices matter most.
func (r *recorder) rewinding(ctx context.Context, rewind pipeline.Rewind) error {
	_, knewLog, err := r.epochs.latest(ctx)
	if err != nil {
		return err
	}
	var brokenParts uint64
	if err := r.db.conn.QueryRow(ctx, `SELECT count() FROM internal_broken_parts`).Scan(&brokenParts); err != nil {
		return fmt.Errorf("count broken parts: %w", err)
	}
	var detail string
	switch {
	case rewind.Unmarked && brokenParts > 0:
		r.distrusted = rewind.Missing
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
	r.p.Logger().Warn("rebuilding history", "result", detail)
	news := notice.Notice{
		Kind: schemas.AlertKind_ALERT_KIND_REPAIRED, Subject: "ClickHouse", Detail: detail, At: time.Now(),
	}
	return news.Publish(ctx, r.p)
}

func replayed(rewind pipeline.Rewind) string {
	if rewind.Oldest.IsZero() {
		return "The topics hold no prices to write again."
	}
	since := rewind.Oldest.UTC().Format(lossTimeLayout)
	return "The prices that were recorded or imported since " + since + " are being written again from the topics."
}
