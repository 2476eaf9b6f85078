package api

import (
	"errors"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/ulule/limiter/v3"
	"github.com/ulule/limiter/v3/drivers/store/memory"

	"github.com/pricetide/pricetide/internal/test/enginetest"
)

// retryAfter returns the wait that a refusal asks for.
func retryAfter(t *testing.T, err error) time.Duration {
	t.Helper()
	refusal, ok := errors.AsType[huma.HeadersError](err)
	if !ok {
		t.Fatalf("got %v, want a refusal with Retry-After", err)
	}
	seconds, err := strconv.Atoi(refusal.GetHeaders().Get("Retry-After"))
	if err != nil {
		t.Fatal(err)
	}
	return time.Duration(seconds) * time.Second
}

func TestARequestIsAcceptedAgainAfterRetryAfter(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		// These counters have no clean-up goroutine, which would outlive the test's virtual clock.
		counters := memory.NewStoreWithOptions(limiter.StoreOptions{})
		s := &server{requestLimiter: limiter.New(counters, limiter.Rate{Limit: 1, Period: time.Minute})}
		time.Sleep(500 * time.Millisecond)
		if err := s.countRequest(t.Context(), 1); err != nil {
			t.Fatal(err)
		}
		time.Sleep(30 * time.Second)
		wait := retryAfter(t, s.countRequest(t.Context(), 1))
		if wait < 30*time.Second || wait > 31*time.Second {
			t.Errorf("the wait is %v, want the rest of the minute", wait)
		}
		time.Sleep(wait)
		if err := s.countRequest(t.Context(), 1); err != nil {
			t.Errorf("after the wait: %v", err)
		}
	})
}

func TestAnHourlyLimitContinuesTheCountInRedis(t *testing.T) {
	t.Parallel()
	s := &server{pipeline: enginetest.Pipeline(t)}
	if err := s.pipeline.Redis().Set(t.Context(), "pt:ration:tests:7", testsPerHour-1, 10*time.Minute).Err(); err != nil {
		t.Fatal(err)
	}
	if err := s.countHourly(t.Context(), testMessageLimit, "7"); err != nil {
		t.Fatal(err)
	}
	if wait := retryAfter(t, s.countHourly(t.Context(), testMessageLimit, "7")); wait < 9*time.Minute || wait > 11*time.Minute {
		t.Errorf("the wait is %v, want the 10 minutes that were left", wait)
	}
}
