// Package retry is how pricetide waits: for a time, or until something succeeds. Every wait ends with its context.
package retry

import (
	"context"
	"errors"
	"slices"
	"time"

	goretry "github.com/sethvargo/go-retry"
)

const (
	firstBackoff  = 50 * time.Millisecond
	maxBackoff    = 2 * time.Second
	jitterPercent = 20
)

// Sleep waits for a duration. If ctx ends first, it returns the cause.
func Sleep(ctx context.Context, duration time.Duration) error {
	if duration > 0 {
		select {
		case <-time.After(duration):
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

// Persist calls try, with growing waits, until it succeeds, ctx ends, or its error is one of final.
// It passes each other error to failed, with whether that differs from the one before.
func Persist(
	ctx context.Context,
	try func(context.Context) error,
	failed func(err error, isNew bool),
	final ...error,
) error {
	backoff := goretry.NewExponential(firstBackoff)
	backoff = goretry.WithCappedDuration(maxBackoff, backoff)
	backoff = goretry.WithJitterPercent(jitterPercent, backoff)
	var last string
	return goretry.Do(ctx, backoff, func(ctx context.Context) error {
		err := try(ctx)
		isFinal := slices.ContainsFunc(final, func(target error) bool { return errors.Is(err, target) })
		if err == nil || ctx.Err() != nil || isFinal {
			return err
		}
		failed(err, err.Error() != last)
		last = err.Error()
		return goretry.RetryableError(err)
	})
}

// Poll calls try at a fixed interval until it succeeds or ctx ends.
// It suits a cheap question whose answer should be seen at once.
func Poll(ctx context.Context, interval time.Duration, try func() error) error {
	return goretry.Constant(ctx, interval, func(context.Context) error { return goretry.RetryableError(try()) })
}
