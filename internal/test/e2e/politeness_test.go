package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/app/demo/fakeshop"
)

// touchyShop logs its requests, and turns two of them away: one for some seconds, one until a date.
type touchyShop struct {
	fakeshop.Shop

	mu       sync.Mutex
	requests []time.Time
	agents   map[string]int
	pauses   [][2]time.Time
}

func (s *touchyShop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	s.requests = append(s.requests, now)
	s.agents[r.UserAgent()]++
	switch len(s.requests) {
	case 12:
		s.pauses = append(s.pauses, [2]time.Time{now, now.Add(2 * time.Second)})
		w.Header().Set("Retry-After", "2")
		w.WriteHeader(http.StatusTooManyRequests)
	case 24:
		until := now.Add(3 * time.Second).Truncate(time.Second)
		s.pauses = append(s.pauses, [2]time.Time{now, until})
		w.Header().Set("Retry-After", until.UTC().Format(http.TimeFormat))
		w.WriteHeader(http.StatusServiceUnavailable)
	default:
		s.Shop.ServeHTTP(w, r)
	}
}

func TestTwoFetchersShareOneBudget(t *testing.T) {
	const rate, requests = 4, 40
	s := startStack(t, fmt.Sprintf("fetch: {allow_private: true, rate: %d}\npolling: {start: 1s, floor: 1s, ceiling: 1s}", rate))
	t.Setenv("PRICETIDE_FETCH_ALLOW_PRIVATE", "true")
	t.Setenv("PRICETIDE_FETCH_USER_AGENT", "pricetide-second")
	s.background(freeAddress(t), "run", "fetch")

	store := &touchyShop{agents: map[string]int{}}
	url, shopper := serve(t, store), s.addUser("shopper")
	for i := range 30 {
		store.Put(fmt.Sprint("/", i), priced("100"))
		shopper.watch(fmt.Sprint(url, "/", i), "50")
	}
	eventually(t, "enough requests", true, func() bool {
		store.mu.Lock()
		defer store.mu.Unlock()
		return len(store.requests) >= requests
	})

	store.mu.Lock()
	defer store.mu.Unlock()
	if len(store.agents) != 2 {
		t.Errorf("requests by agent = %v, want some from each process", store.agents)
	}
	for i := rate; i < len(store.requests); i++ {
		if span := store.requests[i].Sub(store.requests[i-rate]); span < time.Second {
			t.Errorf("%d requests came within %v; the budget is %d a second", rate+1, span, rate)
		}
	}
	for _, pause := range store.pauses {
		if at := slices.IndexFunc(store.requests, func(r time.Time) bool { return r.After(pause[0]) && r.Before(pause[1]) }); at >= 0 {
			t.Errorf("request %d came %v before its Retry-After", at+1, pause[1].Sub(store.requests[at]))
		}
	}
}
