package catalog

import (
	"context"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"
)

// adminsKey is the set of all users who ever were admins and have not been deleted. It also keeps former admins, so
// that the order in which records are applied cannot matter. Admins filters them out.
const adminsKey = "pt:admins"

// Admins returns the ids of the users who are admins now, in order.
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

func (c *Catalog) dropAdmins(ctx context.Context, deletedUsers []uint64) error {
	err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for _, id := range deletedUsers {
			pipe.SRem(ctx, adminsKey, id)
		}
	})
	if err != nil {
		return fmt.Errorf("removing deleted admins: %w", err)
	}
	return nil
}
