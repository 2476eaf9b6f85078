package polite

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/retryafter"
)

// How long Redis keeps a store's keys after their last change.
const (
	budgetTTL = 2 * retryafter.Max
	robotsTTL = robotsGiveUp + 2*robotsLife
)

var (
	//go:embed take.lua
	takeSource string
	//go:embed penalize.lua
	penalizeSource string

	takeScript         = redis.NewScript(takeSource)
	penalizeScript     = redis.NewScript(penalizeSource)
	clearStrikesScript = redis.NewScript(`
		if redis.call('HGET', KEYS[1], 'strikes') ~= ARGV[1] then return 0 end
		return redis.call('HDEL', KEYS[1], 'strikes')`)
	// A lease with over a minute left was taken before Redis's clock stepped back.
	leaseScript = redis.NewScript(`
		if redis.call('PTTL', KEYS[1]) > 60000 then redis.call('DEL', KEYS[1]) end
		if (redis.call('GET', KEYS[1]) or ARGV[1]) ~= ARGV[1] then return 0 end
		redis.call('SET', KEYS[1], ARGV[1])
		return redis.call('PEXPIRE', KEYS[1], ARGV[2])`)
)

// redisBackend keeps all of a store's keys in one cluster slot.
type redisBackend struct{ redis redis.UniversalClient }

func budgetKey(store string) string   { return "pt:polite:{" + store + "}" }
func requestsKey(store string) string { return budgetKey(store) + ":requests" }
func robotsKey(store string) string   { return budgetKey(store) + ":robots" }
func leaseKey(origin origin) string   { return budgetKey(origin.store) + ":lease:" + origin.url }

func (b redisBackend) take(ctx context.Context, request slotRequest) (slotReply, error) {
	keys := []string{budgetKey(request.store), requestsKey(request.store)}
	reply, err := takeScript.Run(ctx, b.redis, keys,
		request.gap.Microseconds(),
		request.crawlDelay.Microseconds(),
		request.replaces,
		lookahead.Microseconds(),
		budgetTTL.Seconds(),
	).Int64Slice()
	if err != nil {
		return slotReply{}, asRedisError(err)
	}
	return slotReply{slot: reply[0], wait: microseconds(reply[1]), paused: reply[2] == 1, strikes: int(reply[3])}, nil
}

func (b redisBackend) penalize(ctx context.Context, store string, penalty penalty) (time.Duration, error) {
	pause, err := penalizeScript.Run(ctx, b.redis, []string{budgetKey(store)},
		penalty.strikes,
		penalty.pause.Microseconds(),
		penalty.delay.Microseconds(),
		budgetTTL.Seconds(),
	).Int64()
	return microseconds(pause), asRedisError(err)
}

func (b redisBackend) clearStrikes(ctx context.Context, store string, seen int) error {
	return asRedisError(clearStrikesScript.Run(ctx, b.redis, []string{budgetKey(store)}, seen).Err())
}

func (b redisBackend) loadRobots(ctx context.Context, origin origin) (record robotsRecord, err error) {
	encoded, err := b.redis.HGet(ctx, robotsKey(origin.store), origin.url).Bytes()
	if errors.Is(err, redis.Nil) {
		return record, nil
	}
	if err == nil {
		err = json.Unmarshal(encoded, &record)
	}
	return record, asRedisError(err)
}

func (b redisBackend) saveRobots(ctx context.Context, origin origin, record robotsRecord) error {
	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	pipe := b.redis.TxPipeline()
	pipe.HSet(ctx, robotsKey(origin.store), origin.url, encoded)
	pipe.Expire(ctx, robotsKey(origin.store), robotsTTL)
	_, err = pipe.Exec(ctx)
	return asRedisError(err)
}

func (b redisBackend) leaseRobots(ctx context.Context, origin origin, holder string, term time.Duration) (bool, error) {
	held, err := leaseScript.Run(ctx, b.redis, []string{leaseKey(origin)}, holder, term.Milliseconds()).Bool()
	return held, asRedisError(err)
}

func (b redisBackend) states(ctx context.Context, stores []string) ([]State, error) {
	pipe := b.redis.Pipeline()
	replies := make([]stateReply, len(stores))
	for i, store := range stores {
		replies[i] = stateReply{
			budget:   pipe.HGetAll(ctx, budgetKey(store)),
			requests: pipe.HGetAll(ctx, requestsKey(store)),
			robots:   pipe.HGetAll(ctx, robotsKey(store)),
		}
	}
	_, err := pipe.Exec(ctx)
	states := make([]State, len(stores))
	for i := 0; err == nil && i < len(stores); i++ {
		states[i], err = replies[i].decode()
	}
	return states, asRedisError(err)
}

type stateReply struct{ budget, requests, robots *redis.MapStringStringCmd }

func (r stateReply) decode() (State, error) {
	saved := r.budget.Val()
	budget := budget{
		next:        time.UnixMicro(number(saved["next"])),
		pausedUntil: time.UnixMicro(number(saved["paused_until"])),
		strikes:     int(number(saved["strikes"])),
		crawlDelay:  microseconds(number(saved["crawl_delay"])),
		requests:    map[int64]int{},
	}
	for minute, count := range r.requests.Val() {
		budget.requests[number(minute)] = int(number(count))
	}
	records := map[string]robotsRecord{}
	for origin, encoded := range r.robots.Val() {
		var record robotsRecord
		if err := json.Unmarshal([]byte(encoded), &record); err != nil {
			return State{}, err
		}
		records[origin] = record
	}
	return newState(budget, records, time.Now()), nil
}

// number reads a field that a script wrote. An absent field is 0.
func number(field string) int64 {
	value, _ := strconv.ParseFloat(field, 64)
	return int64(value)
}

func microseconds(count int64) time.Duration { return time.Duration(count) * time.Microsecond }

func asRedisError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrRedis, err)
}
