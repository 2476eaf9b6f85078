package catalog

import (
	"context"
	"fmt"
	"slices"
)

// adminsKey is the set of all who ever were admins. It only grows, so the order of records cannot matter.
const adminsKey = "pt:admins"

// Admins gives the ids of the users who are admins now, in order.
func (c *Catalog) Admins(ctx context.Context) ([]uint64, error) {
	var ids []uint64
	if err := c.redis.SMembers(ctx, adminsKey).ScanSlice(&ids); err != nil {
		return nil, fmt.Errorf("reading admins: %w", err)
	}
	recipients, err := c.Recipients(ctx, ids)
	if err != nil {
		return nil, err
	}
	slices.Sort(ids)
	return slices.DeleteFunc(ids, func(id uint64) bool { return !recipients[id].User.GetAdmin() }), nil
}
