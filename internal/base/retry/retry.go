// Package retry waits for a time or for a success, and gives up when a context ends.
package retry

import (
	"context"
	"errors"
	"slices"
	"time"

	goretry "github.com/sethvargo/go-retry"
)

const firstBackoff, maxBackoff = 50 * time.Millisecond, 2 * time.Second

// Sleep gives the cause if ctx ends first.
func Sleep(ctx context.Context, duration time.Duration) error {
	if duration > 0 {
		select {
		case <-time.After(duration):
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

// Persist tries until it succeeds, ctx ends, or the error is one of final.
// It tells failed of each other error, and whether that differs from the one before.
func Persist(ctx context.Context, try func(context.Context) error, failed func(err error, isNew bool), final ...error) error {
	var last string
	backoff := goretry.WithJitterPercent(20, goretry.WithCappedDuration(maxBackoff, goretry.NewExponential(firstBackoff)))
	return goretry.Do(ctx, backoff, func(ctx context.Context) error {
		err := try(ctx)
		if err == nil || ctx.Err() != nil || slices.ContainsFunc(final, func(target error) bool { return errors.Is(err, target) }) {
			return err
		}
		failed(err, err.Error() != last)
		last = err.Error()
		return goretry.RetryableError(err)
	})
}
