package catalog

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

const keysPerScanPage = 1_000

// scanIDs gives, some at a time, the ids for which a key of one kind exists. An id may come twice.
func (c *Catalog) scanIDs(ctx context.Context, keyOf func(id uint64) string, visit func(ids []uint64) error) error {
	prefix, suffix, _ := strings.Cut(keyOf(0), "0")
	var visiting sync.Mutex // A cluster's nodes are scanned at the same time.
	scan := func(ctx context.Context, node redis.Cmdable) error {
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			keys, next, err := node.Scan(ctx, cursor, prefix+"*"+suffix, keysPerScanPage).Result()
			if err != nil {
				return fmt.Errorf("listing keys: %w", err)
			}
			visiting.Lock()
			err = visit(idsBetween(prefix, suffix, keys))
			visiting.Unlock()
			if err != nil {
				return err
			}
			cursor = next
		}
		return nil
	}
	if cluster, isCluster := c.redis.(*redis.ClusterClient); isCluster {
		return cluster.ForEachMaster(ctx, func(ctx context.Context, node *redis.Client) error { return scan(ctx, node) })
	}
	return scan(ctx, c.redis)
}

func idsBetween(prefix, suffix string, keys []string) []uint64 {
	ids := make([]uint64, 0, len(keys))
	for _, key := range keys {
		id, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimPrefix(key, prefix), suffix), 36, 64)
		if err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}
