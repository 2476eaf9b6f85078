package deadletter

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A claim is a Redis key that keeps other runs from replaying a letter.
const (
	// sendingClaimLife is short, so that a crash during a replay loses no letter.
	sendingClaimLife = time.Minute
	// sentClaimLife is longer than the dead-letter topic keeps a letter.
	sentClaimLife = 60 * 24 * time.Hour
)

// send produces the envelopes that no other run has claimed.
func (r *replay) send(ctx context.Context, envelopes []*kgo.Record) error {
	claimed, err := r.claim(ctx, envelopes)
	if err != nil {
		return fmt.Errorf("ask Redis what was replayed: %w", err)
	}
	if !r.opts.DryRun {
		limited, cancel := context.WithTimeout(ctx, sendingClaimLife/2)
		defer cancel()
		if err := r.broker.Produce(limited, claimed); err != nil {
			return errors.Join(err, r.expireClaims(ctx, claimed, 0))
		}
		if err := r.expireClaims(ctx, claimed, sentClaimLife); err != nil {
			return err
		}
	}
	r.counts.Replayed += len(claimed)
	r.counts.Earlier += len(envelopes) - len(claimed)
	return nil
}

func claimKey(envelope *kgo.Record) string { return "pt:" + string(envelope.Key) }

// claim gives the envelopes that are this run's to send. A dry run finds them without claiming them.
func (r *replay) claim(ctx context.Context, envelopes []*kgo.Record) ([]*kgo.Record, error) {
	pipe := r.redis.Pipeline()
	earlierClaims := make([]redis.Cmder, len(envelopes))
	for i, envelope := range envelopes {
		if r.opts.DryRun {
			earlierClaims[i] = pipe.Get(ctx, claimKey(envelope))
		} else {
			ifFree := redis.SetArgs{Mode: "NX", Get: true, TTL: sendingClaimLife}
			earlierClaims[i] = pipe.SetArgs(ctx, claimKey(envelope), 1, ifFree)
		}
	}
	_, _ = pipe.Exec(ctx) // Each command has its own error, which is redis.Nil for a free key.
	var claimed []*kgo.Record
	for i, earlier := range earlierClaims {
		if errors.Is(earlier.Err(), redis.Nil) {
			claimed = append(claimed, envelopes[i])
		} else if earlier.Err() != nil {
			return nil, earlier.Err()
		}
	}
	return claimed, nil
}

// expireClaims makes claims end after a time, even if ctx has ended.
func (r *replay) expireClaims(ctx context.Context, envelopes []*kgo.Record, after time.Duration) error {
	ctx = context.WithoutCancel(ctx)
	pipe := r.redis.Pipeline()
	for _, envelope := range envelopes {
		pipe.Expire(ctx, claimKey(envelope), after)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return fmt.Errorf("note in Redis what was replayed: %w", err)
	}
	return nil
}
