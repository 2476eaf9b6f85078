package polite

import (
	"errors"
	"fmt"
	"time"
)

var (
	// ErrDisallowed reports that robots.txt forbids a page, or one it redirects to.
	ErrDisallowed = errors.New("the store's robots.txt disallows this page")
	// ErrTooLarge reports a body over Options.MaxBody.
	ErrTooLarge = errors.New("the page is too large")
	// ErrRedis reports a failure of Redis, which must not count against a store.
	ErrRedis = errors.New("keeping the store's budget in Redis")

	errTooManyRedirects = fmt.Errorf("the page redirects more than %d times: use the address it ends at", maxRedirects)
)

// BusyError reports a store that cannot be asked before Until.
type BusyError struct {
	Until time.Time
	// Status is 429 or 503 if the store has just said so. It is 0 if the store
	// was paused already or had no budget in time, and the page was not requested.
	Status int
	// Elsewhere is set if the busy store is not the one that was asked, but one that the page redirects to.
	Elsewhere bool
}

func (e *BusyError) Error() string {
	until := e.Until.UTC().Format(time.RFC3339)
	if e.Status == 0 {
		return "the store is paused or out of budget until " + until
	}
	return fmt.Sprintf("the store answered %d and is paused until %s", e.Status, until)
}

// RobotsUnreachableError reports that nothing may be fetched for now, because
// robots.txt could not be read and there is no earlier copy.
type RobotsUnreachableError struct {
	RetryAt time.Time
	Cause   string
}

func (e *RobotsUnreachableError) Error() string {
	return "no page is fetched until the store's robots.txt can be read: " + e.Cause
}
