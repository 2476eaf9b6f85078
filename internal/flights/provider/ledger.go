package provider

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/config"
)

const (
	// ledgerPrefix puts all providers in one cluster slot, since they share one cap.
	ledgerPrefix = "pt:{providers}:"
	keepLedger   = 48 * time.Hour
	// Costs are counted in millionths, so that sums are exact.
	costScale = 1e6

	firstRest   = time.Second
	longestRest = 15 * time.Minute
)

//go:embed take.lua
var takeSource string

var takeScript = redis.NewScript(takeSource)

// grant is the answer of take.lua.
type grant int64

const (
	granted grant = iota
	paced         // by the configured rate
	resting       // after a failure
	overCap
)

// turn is a place under a provider's rate limit, or the time until there may be one.
type turn struct {
	grant grant
	wait  time.Duration
	key   config.Secret
}

// claim asks for a turn with any of some keys.
type claim struct {
	keys     []config.Secret
	patience time.Duration
	cost     float64
	priority Priority
}

func spentKey(now time.Time) string { return ledgerPrefix + "spent:" + now.UTC().Format(time.DateOnly) }
func accountKey(name string) string { return ledgerPrefix + name }

// stateKey names a key by a digest, so that Redis never holds one.
func (a *account) stateKey(key config.Secret) string {
	return accountKey(a.name) + ":" + ident.Format(ident.Derive("provider key", key.Reveal()))
}

func (a *account) stateKeys(keys []config.Secret) []string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = a.stateKey(key)
	}
	return names
}

func scaled(cost float64) int64 { return int64(math.Round(cost * costScale)) }

// take returns once a granted turn has come, and at once if none is granted.
func (p *Pool) take(ctx context.Context, a *account, c claim) (turn, error) {
	limit := int64(-1)
	if p.config.DailyCap > 0 {
		limit = scaled(p.config.DailyCap * c.priority.share())
	}
	reply, err := takeScript.Run(ctx, p.pipeline.Redis(), append([]string{spentKey(time.Now()), accountKey(a.name)}, a.stateKeys(c.keys)...),
		int64(1e6/a.rate), c.patience.Microseconds(), scaled(c.cost), limit, keepLedger.Seconds(),
		strings.Join(a.stateKeys(a.keys), " "), a.rate*float64(len(a.keys))).Int64Slice()
	if err != nil {
		return turn{}, fmt.Errorf("taking a turn at %s: %w", a.name, err)
	}
	t := turn{grant: grant(reply[0]), wait: time.Duration(reply[1]) * time.Microsecond, key: c.keys[reply[2]]}
	if t.grant != granted {
		return t, nil
	}
	select {
	case <-time.After(t.wait):
		return t, nil
	case <-ctx.Done():
		return turn{}, ctx.Err()
	}
}

func spentOn(ctx context.Context, client redis.UniversalClient, now time.Time) (float64, error) {
	spent, err := client.Get(ctx, spentKey(now)).Float64()
	if err != nil && !errors.Is(err, redis.Nil) {
		return 0, fmt.Errorf("reading today's spending: %w", err)
	}
	return spent / costScale, nil
}

// forgive records that a key works. A rest that another request has just earned runs its course.
func (p *Pool) forgive(ctx context.Context, a *account, key config.Secret, at time.Time) error {
	_, err := p.pipeline.Redis().Pipelined(ctx, func(batch redis.Pipeliner) error {
		batch.HDel(ctx, a.stateKey(key), "strikes", "trouble", "cause")
		batch.HSet(ctx, accountKey(a.name), "answered_at", at.UnixMilli())
		return nil
	})
	return err
}

// penalize rests a key, for as long as the provider asks or else twice as long with each failure in a row.
func (p *Pool) penalize(ctx context.Context, a *account, key config.Secret, problem *requestError) (until time.Time, err error) {
	strikes, err := p.pipeline.Redis().HIncrBy(ctx, a.stateKey(key), "strikes", 1).Result()
	if err != nil {
		return time.Time{}, err
	}
	rest := problem.wait
	if problem.trouble.needsOperator() {
		rest = max(rest, longestRest)
	} else if rest == 0 {
		rest = min(firstRest<<min(strikes-1, 20), longestRest)
	}
	until = time.Now().Add(rest)
	return until, p.pipeline.Redis().HSet(ctx, a.stateKey(key), "rest_until", until.UnixMilli(), "trouble", string(problem.trouble), "cause", problem.text).Err()
}

func (p *Pool) refund(ctx context.Context, a *account, chargedAt time.Time) error {
	return p.pipeline.Redis().DecrBy(ctx, spentKey(chargedAt), scaled(a.cost)).Err()
}
