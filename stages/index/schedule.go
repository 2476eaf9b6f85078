package index

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/schedule"
)

// syncSchedule updates the schedule with the number of watchers of each item or route, and with some of their ids.
func (x watchIndex) syncSchedule(ctx context.Context, now time.Time, subjects []catalog.Subject) error {
	ids := make([]uint64, len(subjects))
	for i, subject := range subjects {
		ids[i] = subject.Item.GetId()
	}
	users, err := x.catalog.SomeWatchers(ctx, ids)
	if err != nil {
		return err
	}
	interests := make([]schedule.Interest, len(subjects))
	for i, subject := range subjects {
		interests[i] = schedule.Interest{
			Item:     subject.Item,
			Watchers: subject.ActiveWatches,
			Users:    users[i],
			Revision: subject.Revision,
		}
	}
	return x.schedule.Sync(ctx, now, interests)
}
