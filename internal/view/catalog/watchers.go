package catalog

import (
	"context"
	"slices"

	"github.com/pricetide/pricetide/internal/view/watchlist"
)

const (
	// maxWatchers is the most users that SomeWatchers returns for a subject, so that a popular one costs no more.
	maxWatchers = 4
	// watchersSample is how many watches are read to find them. One user may have several on a subject.
	watchersSample = 16
)

// SomeWatchers returns up to four users with an active watch on each subject, in one round trip.
func (c *Catalog) SomeWatchers(ctx context.Context, subjectIDs []uint64) ([][]uint64, error) {
	spans := make([]TargetRange, len(subjectIDs))
	for i, id := range subjectIDs {
		spans[i] = TargetRange{SubjectID: id, To: watchlist.NoTarget, Limit: watchersSample}
	}
	pages, err := c.Targets(ctx, spans)
	if err != nil {
		return nil, err
	}
	users := make([][]uint64, len(pages))
	for i, page := range pages {
		for _, entry := range page.Entries {
			if len(users[i]) < maxWatchers && !slices.Contains(users[i], entry.UserID) {
				users[i] = append(users[i], entry.UserID)
			}
		}
	}
	return users, nil
}
