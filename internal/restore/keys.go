package restore

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// eachKey gives the keys that match a pattern, a page at a time. On a cluster, visit is called concurrently.
func eachKey(ctx context.Context, client redis.UniversalClient, pattern string, visit func(keys []string) error) error {
	if cluster, isCluster := client.(*redis.ClusterClient); isCluster {
		return cluster.ForEachMaster(ctx, func(ctx context.Context, node *redis.Client) error { return eachKey(ctx, node, pattern, visit) })
	}
	for cursor := uint64(0); ; {
		keys, next, err := client.Scan(ctx, cursor, pattern, 1_000).Result()
		if err == nil && len(keys) > 0 {
			err = visit(keys)
		}
		if cursor = next; err != nil || cursor == 0 {
			return err
		}
	}
}

func deleteKeys(ctx context.Context, client redis.UniversalClient, pattern, except string) error {
	return eachKey(ctx, client, pattern, func(keys []string) error {
		pipe := client.Pipeline()
		for _, key := range keys {
			if key != except {
				pipe.Unlink(ctx, key)
			}
		}
		_, err := pipe.Exec(ctx)
		return err
	})
}

// entry gives a map's value for a key, which it adds if it is missing.
func entry[K comparable, V any](values map[K]*V, key K) *V {
	if values[key] == nil {
		values[key] = new(V)
	}
	return values[key]
}
