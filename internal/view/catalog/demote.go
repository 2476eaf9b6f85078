package catalog

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/pipeline"
)

var (
	// swapValue and swapField replace a string or a hash field, unless it has changed since it was read.
	swapValue = redis.NewScript(`
		if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
		redis.call('SET', KEYS[1], ARGV[2])
		return 1`)
	swapField = redis.NewScript(`
		if redis.call('HGET', KEYS[1], ARGV[1]) == ARGV[2] then redis.call('HSET', KEYS[1], ARGV[1], ARGV[3]) end
		return 0`)

	lowestVersion = string(appendUint48(nil, 0))
)

// DemoteUsers sets the lowest version on whatever Redis holds from records that the users topic has lost.
// Later edits reuse those records' offsets, and would otherwise be ignored as older.
func (c *Catalog) DemoteUsers(ctx context.Context, lost pipeline.Truncation) error {
	return c.eachStoredAccount(ctx, func(accounts []storedAccount) error {
		var swaps []*redis.Cmd
		pipe := c.redis.Pipeline()
		for _, stored := range accounts {
			demoted := []byte(stored.bytes)
			for part := range stored.parts() {
				if lost.Covers(ident.Format(stored.userID), part.version) {
					copy(demoted[part.versionAt:], lowestVersion)
				}
			}
			if string(demoted) != stored.bytes {
				keys := []string{accountKey(stored.userID)}
				swaps = append(swaps, swapValue.Eval(ctx, pipe, keys, stored.bytes, demoted))
			}
		}
		if _, err := pipe.Exec(ctx); err != nil {
			return fmt.Errorf("demoting users: %w", err)
		}
		for _, swap := range swaps {
			if swapped, _ := swap.Bool(); !swapped {
				return errors.New("demoting users: an account changed meanwhile")
			}
		}
		return nil
	})
}

// DemoteWatches is DemoteUsers for the watches topic.
func (c *Catalog) DemoteWatches(ctx context.Context, lost pipeline.Truncation) error {
	return c.eachStoredWatch(ctx, func(watches []storedWatch) error {
		err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
			for _, stored := range watches {
				if lost.Covers(ident.Format(stored.SubjectID), uint48(stored.bytes)) {
					keys := []string{recordsKey(stored.SubjectID)}
					demoted := lowestVersion + stored.bytes[uint48Size:]
					swapField.EvalSha(ctx, pipe, keys, ident.Pack(stored.WatchID), stored.bytes, demoted)
				}
			}
		}, swapField)
		if err != nil {
			return fmt.Errorf("demoting watches: %w", err)
		}
		return nil
	})
}
