// Package keyspace scans the keys of a Redis server or cluster.
package keyspace

import (
	"context"
	"sync"

	"github.com/redis/go-redis/v9"
)

const pageSize = 1_000

// Scan visits the keys that match a pattern, one page at a time. A key may come twice.
// In a cluster it scans every master, and never calls visit concurrently.
func Scan(ctx context.Context, client redis.UniversalClient, pattern string, visit func(keys []string) error) error {
	if cluster, isCluster := client.(*redis.ClusterClient); isCluster {
		var oneAtATime sync.Mutex
		return cluster.ForEachMaster(ctx, func(ctx context.Context, node *redis.Client) error {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			return Scan(ctx, node, pattern, visit)
		})
	}
	for cursor := uint64(0); ; {
		keys, next, err := client.Scan(ctx, cursor, pattern, pageSize).Result()
		if err == nil && len(keys) > 0 {
			err = visit(keys)
		}
		if err != nil || next == 0 {
			return err
		}
		cursor = next
	}
}
