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

	// recordTimeout bounds a write to the ledger that must outlive its caller.
	recordTimeout = 5 * time.Second
)

// heed records what a response says about its store's health. A pause comes
// back as a *BusyError. The store has answered, so a failing ledger costs neither
// the page nor the pause; the next request for a slot reports it.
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
		_ = g.ledger.forgive(ctx, ticket.store, ticket.strikes)
		return nil
	}

	penalty := penalty{strikes: ticket.strikes + 1}
	if busy {
		if penalty.pause, _ = retryafter.Wait(response.Header, time.Now()); penalty.pause <= 0 {
			penalty.pause = doubled(firstPause, ticket.strikes, maxPause)
		}
	} else if penalty.strikes > toleratedErrors {
		penalty.delay = doubled(ticket.gap, penalty.strikes-toleratedErrors, maxSlowGap)
	}
	inForce, _ := g.ledger.penalize(ctx, ticket.store, penalty)
	if !busy {
		return nil
	}
	return &BusyError{Until: time.Now().Add(max(inForce, penalty.pause)), Status: status}
}

func doubled(first time.Duration, times int, limit time.Duration) time.Duration {
	return time.Duration(min(math.Ldexp(float64(first), times), float64(limit)))
}
