package fetch

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/dedup"
	"github.com/pricetide/pricetide/stages/guard"
	"github.com/pricetide/pricetide/stages/match"
)

const productPage = `<html><script type="application/ld+json">{"@context":"https://schema.org","@type":"Product",
"name":"Kettle","offers":{"@type":"Offer","price":"19.99","priceCurrency":"USD"}}</script></html>`

func serveProduct(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, productPage) }

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// newShop serves pages on loopback and gives the store's name.
func newShop(t *testing.T, pages http.HandlerFunc) string {
	mux := http.NewServeMux()
	mux.Handle("/", pages)
	mux.HandleFunc("/robots.txt", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "User-agent: *\nDisallow: /private") })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// rig is a pipeline whose observations are collected.
type rig struct {
	t        *testing.T
	servers  pipeline.Options
	pipeline *pipeline.Pipeline
	schedule *schedule.Schedule
	mu       sync.Mutex
	seen     map[string][]*schemas.Observation // By store.
}

func connect(t *testing.T, servers pipeline.Options) *pipeline.Pipeline {
	p, err := pipeline.Connect(t.Context(), servers)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	servers := pipeline.Options{Kafka: enginetest.Kafka(t), Redis: enginetest.Redis(t), Partitions: 2, Logger: slog.New(slog.NewTextHandler(t.Output(), nil))}
	p := connect(t, servers)
	r := &rig{t: t, servers: servers, pipeline: p, schedule: schedule.New(p.Redis(), polling.Defaults()), seen: map[string][]*schemas.Observation{}}
	sink := pipeline.Sink[*schemas.Observation]{Name: "test", Input: pipeline.Observations, Handle: r.collect}
	enginetest.Run(t, func(ctx context.Context) error { return sink.Run(ctx, p) })
	return r
}

func (r *rig) collect(_ context.Context, records []pipeline.Record[*schemas.Observation]) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, record := range records {
		store := record.Event.GetItem().GetStore()
		r.seen[store] = append(r.seen[store], record.Event)
	}
	return nil
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// shop opens a store and watches some of its items.
func (r *rig) shop(items int, pages http.HandlerFunc) string {
	store := newShop(r.t, pages)
	r.watch(1, store, "/", items)
	return store
}

// watch has a user watch the pages whose paths are a prefix and a number.
func (r *rig) watch(user uint64, store, prefix string, items int) {
	interests := make([]schedule.Interest, items)
	for i := range interests {
		link := fmt.Sprintf("http://%s%s%d", store, prefix, i)
		item := &schemas.Item{Id: ident.Link(link), Store: store, Url: link}
		interests[i] = schedule.Interest{Item: item, Watchers: 1, Users: []uint64{user}}
	}
	r.must(r.schedule.Sync(r.t.Context(), time.Now(), interests))
}

// settings are those that tests change. A zero keeps the default.
type settings struct {
	Rate                          float64
	Timeout, Ceiling, Lease       time.Duration
	StoreRules, Browser, Instance string
}

func (s settings) options(p *pipeline.Pipeline) Options {
	cfg := config.Default()
	cfg.Fetch.AllowPrivate = true
	cfg.Fetch.Rate = cmp.Or(s.Rate, cfg.Fetch.Rate)
	cfg.Fetch.Timeout = cmp.Or(s.Timeout, cfg.Fetch.Timeout)
	cfg.Fetch.StoreRules = s.StoreRules
	cfg.Fetch.Browser = s.Browser
	cfg.Polling.Ceiling = cmp.Or(s.Ceiling, cfg.Polling.Ceiling)
	cfg.Polling.Lease = cmp.Or(s.Lease, cfg.Polling.Lease)
	tables := latest.Tables{LastChecks: dedup.LastChecks, Stores: guard.Stores, Prices: match.Prices}
	return Options{Config: cfg, Instance: s.Instance, Latest: latest.New(p, tables)}
}

func (r *rig) start(s settings) (stop func()) {
	p := connect(r.t, r.servers) // Each start is a process, with metrics of its own.
	return enginetest.Run(r.t, func(ctx context.Context) error { return Run(ctx, p, s.options(p)) })
}

func (r *rig) await(store string, count int) (seen []*schemas.Observation) {
	r.t.Helper()
	enginetest.Eventually(r.t, func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		if seen = r.seen[store]; len(seen) < count {
			return fmt.Errorf("%d observations of %d", len(seen), count)
		}
		return nil
	})
	return seen
}

func TestARecheckIsFreshAndA304RepeatsTheOffer(t *testing.T) {
	r := newRig(t)
	store := r.shop(1, func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("If-None-Match") == `"v1"` && request.Header.Get("Cache-Control") == "no-cache" {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		w.Header().Set("ETag", `"v1"`)
		serveProduct(w, request)
	})
	r.start(settings{})
	first := r.await(store, 1)[0]
	if first.GetOffer().GetPrice().GetMinor() != 1999 || first.GetItem().GetTitle() != "Kettle" || first.GetSource() != schemas.Source_SOURCE_PAGE {
		t.Fatalf("the first check is %v", first)
	}
	at := time.Now().Add(300 * time.Millisecond)
	r.must(r.schedule.Recheck(t.Context(), []schedule.Recheck{{Store: store, ItemID: first.GetItem().GetId(), At: at}}))
	second := r.await(store, 2)[1]
	if second.GetStatus() != schemas.Status_STATUS_UNCHANGED || second.GetOffer().Hash() != first.GetOffer().Hash() || second.GetObservedAtMs() < at.UnixMilli() {
		t.Errorf("the recheck is %v", second)
	}
}

func TestARefusedItemIsCheckedAfterThePause(t *testing.T) {
	r := newRig(t)
	var requests atomic.Int32
	store := r.shop(1, func(w http.ResponseWriter, request *http.Request) {
		if requests.Add(1) == 1 {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		serveProduct(w, request)
	})
	r.start(settings{})
	seen := r.await(store, 2)
	if seen[0].GetStatus() != schemas.Status_STATUS_ERROR || seen[0].GetHttpStatus() != http.StatusTooManyRequests ||
		seen[1].GetStatus() != schemas.Status_STATUS_PRICED || seen[1].GetObservedAtMs()-seen[0].GetObservedAtMs() < 1000 {
		t.Errorf("observed %v", seen)
	}
}

func TestAFailureOfRedisIsNotBlamedOnTheStore(t *testing.T) {
	r := newRig(t)
	store, ctx, client := r.shop(1, serveProduct), t.Context(), r.pipeline.Redis()
	// With a key of the wrong type, Redis refuses the budget's script and still serves the queue.
	budget := "pt:polite:{" + store + "}"
	r.must(client.Set(ctx, budget, "broken", 0).Err())
	r.start(settings{})
	enginetest.Eventually(t, func() error {
		if stats := client.Info(ctx, "errorstats").Val(); !strings.Contains(stats, "WRONGTYPE") {
			return fmt.Errorf("Redis has not refused the script: %s", stats)
		}
		return nil
	})
	r.must(client.Del(ctx, budget).Err())
	if first := r.await(store, 1)[0]; first.GetStatus() != schemas.Status_STATUS_PRICED {
		t.Errorf("the first observation is %v", first)
	}
}

func TestAHangingStoreDelaysNoOtherAndStoppingHandsItsLeasesBack(t *testing.T) {
	r := newRig(t)
	slow, fast := r.shop(1000, hang), r.shop(1000, serveProduct)
	stop := r.start(settings{Rate: 2000, Timeout: time.Hour})
	r.await(fast, 1000)
	stop()
	stores, err := r.schedule.Stores(t.Context(), slow, fast)
	r.must(err)
	for _, store := range stores {
		if want := map[string]int{slow: 1000, fast: 0}[store.Name]; store.Leased != 0 || store.Overdue != want {
			t.Errorf("%+v, want %d overdue and none leased", store, want)
		}
	}
	if seen := r.await(slow, 0); len(seen) > 0 {
		t.Errorf("stopping was blamed on the store: %v", seen)
	}
}

func TestALeaseShorterThanTheWaitForBudgetWorks(t *testing.T) {
	r := newRig(t)
	store := r.shop(2, serveProduct)
	r.start(settings{Rate: 0.5, Lease: time.Second})
	for _, observation := range r.await(store, 2) {
		if observation.GetStatus() != schemas.Status_STATUS_PRICED {
			t.Errorf("observed %v", observation)
		}
	}
}

func TestARestartResumesItsOwnLeasesAndKeepsPolling(t *testing.T) {
	r := newRig(t)
	store := r.shop(1, serveProduct)
	_, err := r.schedule.Claim(t.Context(), time.Now(), schedule.Claim{Store: store, Owner: "up", Limit: 1})
	r.must(err)
	r.start(settings{Instance: "up", Ceiling: time.Second})
	r.await(store, 3)
}

func TestFailedChecks(t *testing.T) {
	store := newShop(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"v1"`)
		if status, special := map[string]int{"/gone": http.StatusGone, "/unasked": http.StatusNotModified}[r.URL.Path]; special {
			w.WriteHeader(status)
		}
		fmt.Fprint(w, "<html><h1>About us</h1><p>We sell kettles.</p></html>")
	})
	for path, want := range map[string]schemas.Status{
		"/private": schemas.Status_STATUS_DISALLOWED,
		"/gone":    schemas.Status_STATUS_GONE,
		"/unasked": schemas.Status_STATUS_ERROR,
		"/about":   schemas.Status_STATUS_NO_PRICE,
	} {
		result := checkByRule(t, schedule.Task{Store: store, ItemID: 1, URL: "http://" + store + path}, "")
		if got := result.observations[0]; got.GetStatus() != want || got.GetCause() == "" {
			t.Errorf("%s: observed %v, want %v", path, got, want)
		}
		if result.finding != polling.Failed || strings.Contains(string(result.memo), "v1") {
			t.Errorf("%s: finding %d, memo %s", path, result.finding, result.memo)
		}
	}
}

func TestAPriceOfZeroIsAnError(t *testing.T) {
	offer := &schemas.Offer{Price: &schemas.Money{Currency: "USD"}}
	page := publishable(extract.Result{Status: schemas.Status_STATUS_PRICED, Offer: offer})
	if page.Status != schemas.Status_STATUS_ERROR || page.Offer != nil {
		t.Errorf("got %+v", page)
	}
}
