package engine

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
)

const pollInterval = 20 * time.Millisecond

// retryWithin calls try until it succeeds. It makes a last attempt when limit has passed, and returns that
// attempt's error. If ctx ends first, it returns the cause.
func retryWithin(ctx context.Context, limit time.Duration, try func() error) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if retry.Poll(limited, pollInterval, try) == nil {
		return nil
	}
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	return try()
}
