package polite

import (
	"context"
	"math"
	"net/http"
	"strconv"
	"time"
)

const (
	firstPause    = 2 * time.Second
	maxPause      = time.Hour
	maxRetryAfter = 24 * time.Hour

	toleratedErrors = 2 // Server errors in a row before a store is slowed.
	maxSlowGap      = time.Minute

	// recordTimeout bounds a write to the ledger that must outlive its caller.
	recordTimeout = 5 * time.Second
)

// heed records what a response says about its store's health. A pause comes
// back as a *BusyError.
//
// Strikes count on from the ticket, so requests that were in flight together
// and all fail make one strike, not one each.
func (g *gate) heed(ctx context.Context, ticket ticket, response *http.Response) error {
	status := response.StatusCode
	busy := status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
	failed := busy || status >= http.StatusInternalServerError
	// A redirect clears nothing, since the page it leads to may be what fails.
	if !failed && (ticket.strikes == 0 || isRedirect(response)) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	if !failed {
		return g.ledger.forgive(ctx, ticket.store, ticket.strikes)
	}

	penalty := penalty{strikes: ticket.strikes + 1}
	if busy {
		if penalty.pause = retryAfter(response.Header, time.Now()); penalty.pause <= 0 {
			penalty.pause = doubled(firstPause, ticket.strikes, maxPause)
		}
	} else if penalty.strikes > toleratedErrors {
		penalty.delay = doubled(ticket.gap, penalty.strikes-toleratedErrors, maxSlowGap)
	}
	pause, err := g.ledger.penalize(ctx, ticket.store, penalty)
	if err != nil || !busy {
		return err
	}
	return &BusyError{Until: time.Now().Add(pause), Status: status}
}

// retryAfter gives the wait that a response asks for, or 0 if it names none.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if storeNow, err := http.ParseTime(header.Get("Date")); err == nil {
		now = storeNow // The date is by the store's clock, which may be wrong.
	}
	return min(max(until.Sub(now), 0), maxRetryAfter)
}

func doubled(first time.Duration, times int, limit time.Duration) time.Duration {
	return time.Duration(min(math.Ldexp(float64(first), times), float64(limit)))
}
