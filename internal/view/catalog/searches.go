package catalog

import (
	"context"
	"fmt"
	"time"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/flights/search"
)

// A route's wanted hash counts its active watches by currency, if they name one, and dates.
// One more field holds the version of the record that last added to it.
const revisionField = "v"

// Searches gives the merged searches of a route's active watches. Those that name no currency count
// under the usual one, which may be empty. Its cost grows with the different ranges, not with the watches.
func (c *Catalog) Searches(ctx context.Context, now time.Time, routeID uint64, usualCurrency string) ([]search.Search, error) {
	fields, err := c.redis.HKeys(ctx, wantedKey(routeID)).Result()
	if err != nil {
		return nil, fmt.Errorf("reading the dates of route %d: %w", routeID, err)
	}
	wanted := make([]search.Search, 0, len(fields))
	for _, field := range fields {
		if field != revisionField {
			wanted = append(wanted, search.Unpack(field))
		}
	}
	return search.Merge(wanted, usualCurrency, fare.DayOf(now)), nil
}
