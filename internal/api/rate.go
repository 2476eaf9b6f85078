package api

import (
	"math"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

// requestCounter counts each user's requests to this process, a minute at a time.
// It is in memory so that a cached chart costs no further round trip.
type requestCounter struct {
	mu     sync.Mutex
	until  time.Time
	counts map[uint64]int
}

// take counts a request. Past the limit, it gives how long the user must wait.
func (c *requestCounter) take(userID uint64, limit int, now time.Time) (wait time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !now.Before(c.until) {
		c.until, c.counts = now.Add(time.Minute), map[uint64]int{}
	}
	if c.counts[userID] >= limit {
		return c.until.Sub(now)
	}
	c.counts[userID]++
	return 0
}

func (s *server) countRequest(userID uint64) error {
	wait := s.requests.take(userID, s.limits.RequestsPerMinute, time.Now())
	if wait == 0 {
		return nil
	}
	seconds := strconv.Itoa(int(math.Ceil(wait.Seconds())))
	refusal := problem(http.StatusTooManyRequests, "a user may make %d requests a minute (limits.requests_per_minute): try again in %s s", s.limits.RequestsPerMinute, seconds)
	return huma.ErrorWithHeaders(refusal, http.Header{"Retry-After": {seconds}})
}
