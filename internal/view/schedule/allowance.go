package schedule

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/polling"
)

// loadsKey holds each store's polling.Load, as JSON. A store's load is deleted together with its hint.
const loadsKey = "pt:{schedule}:loads"

// Replan divides the daily allowance among all stores again. The plan applies to the checks that this Schedule
// completes. It first fills in the item counts of the given loads, and saves them for other processes.
func (s *Schedule) Replan(ctx context.Context, given map[string]polling.Load) error {
	measured, err := s.countItems(ctx, given)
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

// countItems returns the given loads with their Items filled in. It leaves out stores without items.
func (s *Schedule) countItems(ctx context.Context, given map[string]polling.Load) (map[string]polling.Load, error) {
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
		all := int(reply.all.Val())
		if all == 0 {
			continue
		}
		warmOrHot := int(reply.warmOrHot.Val())
		hot := int(reply.hot.Val())
		load := given[store]
		load.Items = [...]int{
			polling.Cold: max(all-warmOrHot, 0),
			polling.Warm: max(warmOrHot-hot, 0),
			polling.Hot:  hot,
		}
		loads[store] = load
	}
	return loads, nil
}

// lastPlan returns the zero plan until one has been made.
func (s *Schedule) lastPlan() polling.Plan {
	if plan := s.plan.Load(); plan != nil {
		return *plan
	}
	return polling.Plan{}
}
