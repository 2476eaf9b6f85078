package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/internal/connect"
)

const (
	userCount = 12
	// One webhook in refuseOneIn is read and then answered with an error, so that it must come again.
	refuseOneIn = 20
)

// world is everything around the stack: the users, what is true and what they were told.
type world struct {
	users []user
	// swinging counts the items that have yet to finish their last round.
	swinging atomic.Int32
	fetches  atomic.Int64
	refusing atomic.Bool

	mu       sync.Mutex
	dice     *rand.Rand
	truth    truth
	receipts []receipt
	told     map[drop]bool
}

func newWorld(seed uint64) *world {
	return &world{
		dice:  rand.New(rand.NewPCG(seed, 1)),
		truth: truth{prices: map[string][]cents{}, owed: map[string][]cents{}},
		told:  map[drop]bool{},
	}
}

// addUsers makes the first one an admin, who may push readings.
func (w *world) addUsers(ctx context.Context, s *stack, webhook string) error {
	p, disconnect, err := connect.Pipeline(ctx, s.engines.Config, connect.Process{})
	if err != nil {
		return err
	}
	defer disconnect()
	for i := range userCount {
		_, token, err := catalog.NewWriter(p).AddUser(ctx, fmt.Sprint("user-", i), i == 0)
		if err != nil {
			return err
		}
		u := user{token: token, apis: s.apis}
		if err := u.insist(ctx, http.MethodGet, "/v1/watches", nil, nil); err != nil {
			return err
		}
		if err := u.insist(ctx, http.MethodPost, "/v1/channels", object{"type": "webhook", "url": fmt.Sprint(webhook, "/", i)}, nil); err != nil {
			return err
		}
		w.users = append(w.users, u)
	}
	return nil
}

func (w *world) receive(response http.ResponseWriter, request *http.Request) {
	var body struct {
		Notifications []struct {
			ID      string  `json:"id"`
			WatchID string  `json:"watch_id"`
			Price   float64 `json:"price"`
		} `json:"notifications"`
	}
	if err := json.NewDecoder(request.Body).Decode(&body); err != nil {
		response.WriteHeader(http.StatusServiceUnavailable) // A fault cut it off.
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, n := range body.Notifications {
		r := receipt{drop{n.WatchID, centsOf(n.Price)}, n.ID, request.Header.Get("Webhook-Id")}
		w.receipts, w.told[r.drop] = append(w.receipts, r), true
	}
	if w.refusing.Load() && w.dice.IntN(refuseOneIn) == 0 {
		response.WriteHeader(http.StatusServiceUnavailable)
	}
}

func (w *world) countFetches(shop http.Handler) http.Handler {
	return http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		w.fetches.Add(1)
		shop.ServeHTTP(response, request)
	})
}

func (w *world) truthNow() truth {
	w.mu.Lock()
	defer w.mu.Unlock()
	return truth{prices: maps.Clone(w.truth.prices), owed: maps.Clone(w.truth.owed)}
}

func (w *world) notePrice(sku string, price cents) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.truth.prices[sku] = append(w.truth.prices[sku], price)
}

func (w *world) noteWatch(id string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.truth.owed[id] = nil
}

// awaitTold notes that the watches are owed word of a price, and waits until they all have it.
func (w *world) awaitTold(ctx context.Context, price cents, watchIDs ...string) error {
	w.mu.Lock()
	for _, id := range watchIDs {
		w.truth.owed[id] = append(w.truth.owed[id], price)
	}
	w.mu.Unlock()
	return until(ctx, func() error {
		w.mu.Lock()
		defer w.mu.Unlock()
		if i := slices.IndexFunc(watchIDs, func(id string) bool { return !w.told[drop{id, price}] }); i >= 0 {
			return fmt.Errorf("watch %s was not told of %v", watchIDs[i], price)
		}
		return nil
	})
}
