package enginetest

import (
	"context"
	"errors"
	"testing"
	"time"
)

const (
	// eventuallyLimit is long because it only matters to a test that fails.
	eventuallyLimit = 30 * time.Second
	// eventuallyInterval does not back off, so that a test sees a state that lasts only briefly.
	eventuallyInterval = 20 * time.Millisecond
)

// Eventually calls check until it returns nil, and fails the test with its last
// error if it never does.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(eventuallyLimit)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("still, after %s: %v", eventuallyLimit, err)
		}
		time.Sleep(eventuallyInterval)
	}
}

// Run calls run in the background, and fails the test if it returns an error
// other than its cancellation. It is stopped and awaited when the test ends, or
// earlier by the function that Run returns.
func Run(t testing.TB, run func(ctx context.Context) error) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := run(ctx); err != nil && !errors.Is(err, context.Canceled) {
			t.Errorf("in the background: %v", err)
		}
	}()
	stop = func() {
		cancel()
		<-done
	}
	t.Cleanup(stop)
	return stop
}
