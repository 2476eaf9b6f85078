package catalog

import (
	"context"
	"fmt"
	"time"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/flights/search"
)

// revisionField is the one field of a route's searchesKey that is not a search.
// It holds the version of the record that last added a search.
const revisionField = "v"

// Searches returns the merged searches of a route's active watches. Watches that name no currency count under
// defaultCurrency, which may be empty. The cost grows with the number of different date ranges, not of watches.
func (c *Catalog) Searches(
	ctx context.Context, now time.Time, routeID uint64, defaultCurrency string,
) ([]search.Search, error) {
	fields, err := c.redis.HKeys(ctx, searchesKey(routeID)).Result()
	if err != nil {
		return nil, fmt.Errorf("reading the dates of route %d: %w", routeID, err)
	}
	wanted := make([]search.Search, 0, len(fields))
	for _, field := range fields {
		if field != revisionField {
			wanted = append(wanted, search.Unpack(field))
		}
	}
	return search.Merge(wanted, defaultCurrency, fare.DayOf(now)), nil
}
