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

const (
	keepAccount = 2 * retryafter.Max
	keepRobots  = robotsGiveUp + 2*robotsLife
)

var (
	//go:embed take.lua
	takeSource string
	//go:embed penalize.lua
	penalizeSource string

	takeScript     = redis.NewScript(takeSource)
	penalizeScript = redis.NewScript(penalizeSource)
	forgiveScript  = redis.NewScript(`
		if redis.call('HGET', KEYS[1], 'strikes') ~= ARGV[1] then return 0 end
		return redis.call('HDEL', KEYS[1], 'strikes')`)
	// A lease with over a minute left was taken before Redis's clock stepped back.
	leaseScript = redis.NewScript(`
		if redis.call('PTTL', KEYS[1]) > 60000 then redis.call('DEL', KEYS[1]) end
		if (redis.call('GET', KEYS[1]) or ARGV[1]) ~= ARGV[1] then return 0 end
		redis.call('SET', KEYS[1], ARGV[1])
		return redis.call('PEXPIRE', KEYS[1], ARGV[2])`)
)

// redisLedger keeps all of a store's keys in one cluster slot.
type redisLedger struct{ redis redis.UniversalClient }

func accountKey(store string) string  { return "pt:polite:{" + store + "}" }
func requestsKey(store string) string { return accountKey(store) + ":requests" }
func robotsKey(store string) string   { return accountKey(store) + ":robots" }
func leaseKey(origin origin) string   { return accountKey(origin.store) + ":lease:" + origin.url }

func (l redisLedger) take(ctx context.Context, claim claim) (offer, error) {
	reply, err := takeScript.Run(ctx, l.redis, []string{accountKey(claim.store), requestsKey(claim.store)},
		claim.gap.Microseconds(), claim.crawlDelay.Microseconds(), claim.replaces,
		horizon.Microseconds(), keepAccount.Seconds()).Int64Slice()
	if err != nil {
		return offer{}, asLedgerError(err)
	}
	return offer{slot: reply[0], wait: microseconds(reply[1]), paused: reply[2] == 1, strikes: int(reply[3])}, nil
}

func (l redisLedger) penalize(ctx context.Context, store string, penalty penalty) (time.Duration, error) {
	pause, err := penalizeScript.Run(ctx, l.redis, []string{accountKey(store)},
		penalty.strikes, penalty.pause.Microseconds(), penalty.delay.Microseconds(), keepAccount.Seconds()).Int64()
	return microseconds(pause), asLedgerError(err)
}

func (l redisLedger) forgive(ctx context.Context, store string, seen int) error {
	return asLedgerError(forgiveScript.Run(ctx, l.redis, []string{accountKey(store)}, seen).Err())
}

func (l redisLedger) loadRobots(ctx context.Context, origin origin) (record robotsRecord, err error) {
	encoded, err := l.redis.HGet(ctx, robotsKey(origin.store), origin.url).Bytes()
	if errors.Is(err, redis.Nil) {
		return record, nil
	}
	if err == nil {
		err = json.Unmarshal(encoded, &record)
	}
	return record, asLedgerError(err)
}

func (l redisLedger) saveRobots(ctx context.Context, origin origin, record robotsRecord) error {
	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	pipe := l.redis.TxPipeline()
	pipe.HSet(ctx, robotsKey(origin.store), origin.url, encoded)
	pipe.Expire(ctx, robotsKey(origin.store), keepRobots)
	_, err = pipe.Exec(ctx)
	return asLedgerError(err)
}

func (l redisLedger) leaseRobots(ctx context.Context, origin origin, holder string, term time.Duration) (bool, error) {
	held, err := leaseScript.Run(ctx, l.redis, []string{leaseKey(origin)}, holder, term.Milliseconds()).Bool()
	return held, asLedgerError(err)
}

func (l redisLedger) states(ctx context.Context, stores []string) ([]State, error) {
	pipe := l.redis.Pipeline()
	replies := make([]stateReply, len(stores))
	for i, store := range stores {
		replies[i] = stateReply{pipe.HGetAll(ctx, accountKey(store)), pipe.HGetAll(ctx, requestsKey(store)), pipe.HGetAll(ctx, robotsKey(store))}
	}
	_, err := pipe.Exec(ctx)
	states := make([]State, len(stores))
	for i := 0; err == nil && i < len(stores); i++ {
		states[i], err = replies[i].decode()
	}
	return states, asLedgerError(err)
}

type stateReply struct{ account, requests, robots *redis.MapStringStringCmd }

func (r stateReply) decode() (State, error) {
	saved := r.account.Val()
	account := account{
		next:        time.UnixMicro(number(saved["next"])),
		pausedUntil: time.UnixMicro(number(saved["paused_until"])),
		strikes:     int(number(saved["strikes"])),
		crawlDelay:  microseconds(number(saved["crawl_delay"])),
		requests:    map[int64]int{},
	}
	for minute, count := range r.requests.Val() {
		account.requests[number(minute)] = int(number(count))
	}
	records := map[string]robotsRecord{}
	for origin, encoded := range r.robots.Val() {
		var record robotsRecord
		if err := json.Unmarshal([]byte(encoded), &record); err != nil {
			return State{}, err
		}
		records[origin] = record
	}
	return newState(account, records, time.Now()), nil
}

// number reads a field that a script wrote. An absent one is 0.
func number(field string) int64 {
	value, _ := strconv.ParseFloat(field, 64)
	return int64(value)
}

func microseconds(count int64) time.Duration { return time.Duration(count) * time.Microsecond }

func asLedgerError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrRedis, err)
}
