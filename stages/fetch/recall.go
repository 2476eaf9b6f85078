package fetch

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/watchlist"
	"github.com/pricetide/pricetide/internal/shop/reading"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
)

// watchSample is the most watches of an item that are read to find an old one.
const watchSample = 16

// recaller settles which product an item stands for, before the item is checked. That is the
// product last priced, as long as a watch from that time remains.
//
// Memos alone would not do. One is lost with Redis, or when the item's watches are paused. And
// one outlives a watch that is deleted and added again before the schedule hears of it.
type recaller struct {
	next    checkFunc
	latest  latest.View
	catalog *catalog.Catalog
}

func (r *recaller) check(ctx context.Context, job schedule.Job) []report {
	job = slices.Clone(job)
	for i, task := range job {
		memo, err := r.memoFor(ctx, task)
		if err != nil {
			reports := make([]report, len(job))
			if ctx.Err() == nil {
				reports[0] = report{outage: err, busyUntil: time.Now().Add(outageRest)}
			}
			return reports
		}
		job[i].Memo = memo
	}
	return r.next(ctx, job)
}

func (r *recaller) memoFor(ctx context.Context, task schedule.Task) ([]byte, error) {
	memo := reading.Decode(task.Memo)
	if memo.KnowsProduct() && !task.Failing() {
		return task.Memo, nil
	}
	ref := latest.Ref{SubjectID: task.ItemID, ItemID: task.ItemID}
	checks, err := r.latest.LastChecks(ctx, []latest.Ref{ref})
	seen := checks[ref]
	if err != nil || memo.KnowsProduct() && seen.GetStatus() != schemas.Status_STATUS_GONE {
		return task.Memo, err
	}
	// A restore keeps no time of the last price. Then that of the first failed check serves, once there is one.
	if sinceMs := cmp.Or(seen.GetPricedAtMs(), seen.GetFailingSinceMs()); sinceMs != 0 {
		if isWanted, err := r.isWatchedSince(ctx, task.ItemID, sinceMs); err != nil || !isWanted {
			return nil, err
		}
	}
	if memo.KnowsProduct() {
		return task.Memo, nil
	}
	standings, err := r.latest.Prices(ctx, []latest.Ref{ref})
	quote := standings[ref].GetCurrent()
	return memo.Recalled(standings[ref].GetItem(), quote.GetOffer(), quote.GetSource()).Encode(), err
}

// isWatchedSince is false only if every active watch of an item is known to be newer than a time.
func (r *recaller) isWatchedSince(ctx context.Context, itemID uint64, sinceMs int64) (bool, error) {
	pages, err := r.catalog.Targets(ctx, []catalog.Span{{SubjectID: itemID, To: watchlist.NoTarget, Limit: watchSample}})
	if err != nil || pages[0].Next != "" || len(pages[0].Entries) == 0 {
		return true, err
	}
	var refs []catalog.Ref
	for _, entry := range pages[0].Entries {
		refs = append(refs, catalog.Ref{SubjectID: itemID, WatchID: entry.WatchID})
	}
	watches, err := r.catalog.WatchesByRef(ctx, refs)
	return slices.ContainsFunc(refs, func(ref catalog.Ref) bool { return watches[ref].GetCreatedAtMs() <= sinceMs }), err
}
