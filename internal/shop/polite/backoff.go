package polite

import (
	"context"
	"math"
	"net/http"
	"time"

	"github.com/pricetide/pricetide/internal/base/retryafter"
)

const (
	firstPause = 2 * time.Second
	maxPause   = time.Hour

	toleratedErrors = 2 // Server errors in a row before a store is slowed.
	maxSlowGap      = time.Minute

	// recordTimeout bounds a write to the backend that must outlive its caller.
	recordTimeout = 5 * time.Second
)

// recordOutcome records what a response says about its store's health, and returns a *BusyError
// if the store is now paused. It ignores a failure of the backend, which must lose neither
// the page nor the pause. The next request for a slot reports that failure.
//
// Strikes count on from the permit, so requests that were in flight together
// and all fail make one strike, not one each.
func (l *limiter) recordOutcome(ctx context.Context, permit permit, response *http.Response) error {
	status := response.StatusCode
	busy := status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
	failed := busy || status >= http.StatusInternalServerError
	// A redirect clears nothing, since the page it leads to may be what fails.
	if !failed && (permit.strikes == 0 || isRedirect(response)) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	if !failed {
		_ = l.backend.clearStrikes(ctx, permit.request.store, permit.strikes)
		return nil
	}

	penalty := penalty{strikes: permit.strikes + 1}
	if busy {
		penalty.pause, _ = retryafter.Wait(response.Header, time.Now())
		if penalty.pause <= 0 {
			penalty.pause = doubled(firstPause, permit.strikes, maxPause)
		}
	} else if penalty.strikes > toleratedErrors {
		penalty.delay = doubled(permit.request.gap, penalty.strikes-toleratedErrors, maxSlowGap)
	}
	inForce, _ := l.backend.penalize(ctx, permit.request.store, penalty)
	if !busy {
		return nil
	}
	return &BusyError{Until: time.Now().Add(max(inForce, penalty.pause)), Status: status}
}

// doubled returns first, doubled a number of times, or limit if that is less.
func doubled(first time.Duration, times int, limit time.Duration) time.Duration {
	return time.Duration(min(math.Ldexp(float64(first), times), float64(limit)))
}
