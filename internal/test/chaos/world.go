package chaos

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"

	"github.com/emersion/go-smtp"
	"golang.org/x/sync/semaphore"

	"github.com/pricetide/pricetide/internal/app/demo/fakeairline"
	"github.com/pricetide/pricetide/internal/app/demo/fakeshop"
	"github.com/pricetide/pricetide/internal/config"
)

// Each use of the seed has a stream of its own, so that adding one changes no other. Items take those that follow.
const (
	faultStream = iota
	receiverStream
	damageStream
	firstItemStream
)

// world is everything around the stack: shops, airlines, users and their receivers, and what is true of them all.
type world struct {
	users []user

	shop                     fakeshop.Shop
	fares                    sync.Map // dollars, by destination
	pages, provider, webhook *httptest.Server
	mail                     *smtp.Server
	mailPort                 int
	fetches                  atomic.Int64
	// flaky makes the receivers fail on some messages.
	flaky atomic.Bool

	// moving is held by each item in the middle of a move, so that taking all of it holds the prices still.
	moving *semaphore.Weighted
	// cycling counts the items that have yet to finish their last cycle.
	cycling atomic.Int32

	mu       sync.Mutex
	random   *rand.Rand
	truth    truth
	receipts []receipt
	// resolved has the drops that need no more waiting for: they were received, or their email has the status unknown.
	resolved map[drop]bool
}

// openWorld starts its servers on loopback.
func openWorld(ctx context.Context, seed uint64) (*world, error) {
	w := &world{
		moving:   semaphore.NewWeighted(maxItems),
		random:   rand.New(rand.NewPCG(seed, receiverStream)),
		truth:    truth{prices: map[string][]cents{}, watches: map[watch]string{}, owed: map[drop]bool{}},
		resolved: map[drop]bool{},
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	w.mailPort = listener.Addr().(*net.TCPAddr).Port
	w.mail = smtp.NewServer(smtp.BackendFunc(w.newMailSession))
	go w.mail.Serve(listener) //nolint:errcheck // It ends when it is closed.

	w.pages = httptest.NewServer(http.HandlerFunc(w.servePage))
	w.provider = httptest.NewServer(&fakeairline.SerpAPI{Prices: w.faresOf})
	w.webhook = httptest.NewServer(http.HandlerFunc(w.receiveWebhook))
	return w, nil
}

func (w *world) close() {
	w.pages.Close()
	w.provider.Close()
	w.webhook.Close()
	_ = w.mail.Close() // The verdict is in.
}

// config points a stack at this world, with waits of a second or less.
func (w *world) config() config.Config {
	cfg := config.Default()
	cfg.Fetch.AllowPrivate = true
	cfg.Fetch.Rate = 200
	cfg.Polling.Start = time.Second
	cfg.Polling.Floor = time.Second
	cfg.Polling.Ceiling = time.Second
	cfg.Polling.Lease = 5 * time.Second
	cfg.Guard.ConfirmAfter = confirmAfter
	cfg.Guard.FareConfirmAfter = confirmAfter
	cfg.Guard.FareBounce = 0 // Every sale here is over within seconds.
	cfg.Notify.MinGap = 0
	cfg.Notify.Debounce = 0
	cfg.Notify.DailyCap = 0
	// In a digest, an alert that is taken twice gets another message id. Alone it would pass for a retry.
	cfg.Notify.DigestWait = 250 * time.Millisecond
	cfg.Flights.Order = []string{"serpapi"}
	cfg.Flights.DailyCap = 0
	cfg.Flights.SerpAPI = config.SerpAPI{Keys: []config.Secret{fakeairline.Key}, URL: w.provider.URL, Rate: 200}
	cfg.SMTP = config.SMTP{Host: "127.0.0.1", Port: w.mailPort, From: "pricetide@example.com", TLS: "none"}
	return cfg
}

func (w *world) servePage(response http.ResponseWriter, request *http.Request) {
	w.fetches.Add(1)
	w.shop.ServeHTTP(response, request)
}

func (w *world) faresOf(search fakeairline.Search) []float64 {
	price, _ := w.fares.Load(search.Destination)
	if dollars, ok := price.(float64); ok {
		return []float64{dollars}
	}
	return nil
}

// freezePrices waits until no item is in the middle of a move, and lets none begin one until resume is called.
func (w *world) freezePrices(ctx context.Context) (resume func(), err error) {
	if err := w.moving.Acquire(ctx, maxItems); err != nil {
		return nil, err
	}
	return func() { w.moving.Release(maxItems) }, nil
}

func (w *world) truthSnapshot() truth {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := w.truth
	now.prices = maps.Clone(now.prices)
	now.watches = maps.Clone(now.watches)
	now.owed = maps.Clone(now.owed)
	return now
}

func (w *world) updateTruth(change func(*truth)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.truth)
}

// awaitNotified records that the users are owed a notification of a price, and waits until they all have it.
func (w *world) awaitNotified(ctx context.Context, price cents, owners ...int) error {
	w.updateTruth(func(t *truth) {
		for _, owner := range owners {
			t.owed[drop{owner, price}] = true
		}
	})
	return retryUntilOK(ctx, func() error {
		w.mu.Lock()
		defer w.mu.Unlock()
		for _, owner := range owners {
			if !w.resolved[drop{owner, price}] {
				return fmt.Errorf("user %d was not notified of %v", owner, price)
			}
		}
		return nil
	})
}
