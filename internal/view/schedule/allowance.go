package schedule

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/polling"
)

// loadsKey holds each store's polling.Load, as JSON. A store leaves it with its hint.
const loadsKey = "pt:{schedule}:loads"

// Replan shares out the allowance afresh, for the checks that this Schedule completes.
// It first counts the items of the stores whose loads it is given.
func (s *Schedule) Replan(ctx context.Context, given map[string]polling.Load) error {
	measured, err := s.measure(ctx, given)
	if err != nil {
		return err
	}
	pipe := s.redis.Pipeline()
	for store, load := range measured {
		encoded, _ := json.Marshal(load) // Integers always encode.
		pipe.HSet(ctx, loadsKey, store, encoded)
	}
	stored := pipe.HGetAll(ctx, loadsKey)
	if _, err := pipe.Exec(ctx); err != nil {
		return fmt.Errorf("share out the allowance: %w", err)
	}
	loads := make(map[string]polling.Load, len(stored.Val()))
	for store, encoded := range stored.Val() {
		var load polling.Load
		if err := json.Unmarshal([]byte(encoded), &load); err != nil {
			return fmt.Errorf("decode the load of %s: %w", store, err)
		}
		loads[store] = load
	}
	s.plan.Store(new(s.rules.Plan(loads)))
	return nil
}

func (s *Schedule) measure(ctx context.Context, given map[string]polling.Load) (map[string]polling.Load, error) {
	type counts struct{ all, warmOrHot, hot *redis.IntCmd }
	replies := make(map[string]counts, len(given))
	pipe := s.redis.Pipeline()
	for store := range given {
		tiers := key(store, "tiers")
		replies[store] = counts{
			all:       pipe.HLen(ctx, key(store, "specs")),
			warmOrHot: pipe.ZCard(ctx, tiers),
			hot:       pipe.ZCount(ctx, tiers, strconv.Itoa(int(polling.Hot)), "+inf"),
		}
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, fmt.Errorf("measure the queues: %w", err)
	}
	loads := make(map[string]polling.Load, len(replies))
	for store, reply := range replies {
		all, warmOrHot, hot := int(reply.all.Val()), int(reply.warmOrHot.Val()), int(reply.hot.Val())
		if all > 0 {
			load := given[store]
			load.Items = [...]int{polling.Cold: max(all-warmOrHot, 0), polling.Warm: max(warmOrHot-hot, 0), polling.Hot: hot}
			loads[store] = load
		}
	}
	return loads, nil
}

// lastPlan gives the zero plan until one has been made.
func (s *Schedule) lastPlan() polling.Plan {
	if plan := s.plan.Load(); plan != nil {
		return *plan
	}
	return polling.Plan{}
}
