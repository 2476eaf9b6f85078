package restore

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/view/keyspace"
	"github.com/pricetide/pricetide/stages/match"
)

// viewKey matches the catalog, the schedule and what is cached of them.
var viewKey = regexp.MustCompile(`^pt:(\{[us][0-9a-z]+\}|\{schedule[:}]|chart:|admins$|guarded-stores$)`)

// isRebuilt is false for what no topic could bring back, such as the Web Push key, the day's spending
// on providers, and the state of other programs' stages.
func isRebuilt(key string) bool {
	// What watches were told is written over, not deleted: a broker that was lost took its alerts with it.
	if strings.HasSuffix(key, "}:table:"+match.AlertLogs.Name) {
		return false
	}
	ownsKey := func(s stage) bool { return strings.HasPrefix(key, "pt:stage:{"+s.name+":") }
	return viewKey.MatchString(key) || slices.ContainsFunc(statefulStages, ownsKey)
}

func deleteRebuiltKeys(ctx context.Context, client redis.UniversalClient) error {
	return keyspace.Scan(ctx, client, "pt:*", func(keys []string) error {
		pipe := client.Pipeline()
		for _, key := range keys {
			if isRebuilt(key) {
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
