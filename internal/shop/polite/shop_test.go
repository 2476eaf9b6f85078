package polite

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/test/enginetest"
)

// shop is a loopback store that logs its requests. It has no robots.txt unless
// given one, and answers 200 on every other path.
type shop struct {
	*httptest.Server
	mu     sync.Mutex
	visits []visit
}

type visit struct {
	at     time.Time
	path   string
	header http.Header
}

type pages map[string]http.HandlerFunc

func newShop(t *testing.T, pages pages) *shop {
	shop := unstartedShop(t, pages)
	shop.Start()
	return shop
}

func unstartedShop(t *testing.T, pages pages) *shop {
	shop := &shop{}
	shop.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		shop.mu.Lock()
		shop.visits = append(shop.visits, visit{time.Now(), r.URL.Path, r.Header})
		shop.mu.Unlock()
		if page := pages[r.URL.Path]; page != nil {
			page(w, r)
		} else if r.URL.Path == "/robots.txt" {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(shop.Close)
	return shop
}

func (s *shop) store() string  { return s.Listener.Addr().String() }
func (s *shop) origin() origin { return origin{store: s.store(), url: s.URL} }

func (s *shop) log() []visit {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.visits)
}

func (s *shop) wantPaths(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, visit := range s.log() {
		got = append(got, visit.path)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the store saw %v, want %v", got, want)
	}
}

// wantAtMost checks every window of the store's own log.
func (s *shop) wantAtMost(t *testing.T, requests int, window time.Duration) {
	t.Helper()
	log := s.log()
	for i := requests; i < len(log); i++ {
		if span := log[i].at.Sub(log[i-requests].at); span < window {
			t.Errorf("%d requests came within %s, ending with number %d", requests+1, span, i+1)
		}
	}
}

func text(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func withHeader(code int, name, value string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set(name, value)
		w.WriteHeader(code)
	}
}

func redirect(to string) http.HandlerFunc { return withHeader(http.StatusFound, "Location", to) }

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// inTurn answers with each handler once, and then keeps to the last.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var mu sync.Mutex
	return func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		handler := handlers[0]
		if len(handlers) > 1 {
			handlers = handlers[1:]
		}
		mu.Unlock()
		handler(w, r)
	}
}

// onBothBackends runs a test with two Clients that share a Redis, and again with
// one Client that has none in both roles.
func onBothBackends(t *testing.T, rate float64, test func(t *testing.T, first, second *Client)) {
	t.Parallel()
	t.Run("redis", func(t *testing.T) {
		t.Parallel()
		opts := Options{Redis: enginetest.Redis(t), Rate: rate, AllowPrivate: true}
		test(t, New(opts), New(opts))
	})
	t.Run("memory", func(t *testing.T) {
		t.Parallel()
		client := New(Options{Rate: rate, AllowPrivate: true})
		test(t, client, client)
	})
}

func quickClient() *Client { return New(Options{Rate: 1000, AllowPrivate: true}) }

func get(t *testing.T, client *Client, url string) error {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	_, err := client.Get(ctx, Request{URL: url})
	return err
}

func mustGet(t *testing.T, client *Client, request Request) *Response {
	t.Helper()
	response, err := client.Get(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

func wantBusy(t *testing.T, err error, status int) (until time.Time) {
	t.Helper()
	busy, ok := errors.AsType[*BusyError](err)
	if !ok || busy.Status != status {
		t.Fatalf("got %v, want a BusyError with status %d", err, status)
	}
	return busy.Until
}

func stateOf(t *testing.T, client *Client, shop *shop) State {
	t.Helper()
	states, err := client.States(t.Context(), shop.store())
	if err != nil {
		t.Fatal(err)
	}
	return states[0]
}
