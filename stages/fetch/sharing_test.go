package fetch

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pricetide/pricetide/internal/base/quota"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/polite"
	"github.com/pricetide/pricetide/internal/shop/spool"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
)

// newWorker makes a worker whose requests never time out.
func (r *rig) newWorker() *worker {
	p := connect(r.t, r.servers)
	pages := newPageChecker(polite.Options{Redis: p.Redis(), Rate: 1000, AllowPrivate: true, Timeout: time.Hour}, nil)
	return newWorker(p, settings{}.options(p), routeRules(r.t, 24*time.Hour), pages)
}

// startChanged runs a new worker after a change to it.
func (r *rig) startChanged(change func(*worker)) {
	w := r.newWorker()
	change(w)
	enginetest.Run(r.t, func(ctx context.Context) error {
		w.run(ctx)
		return nil
	})
}

// countedHang is hang, with a count of the requests.
func countedHang(count *atomic.Int32) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		count.Add(1)
		hang(w, r)
	}
}

func awaitCount(t *testing.T, count *atomic.Int32, want int32) {
	t.Helper()
	enginetest.Eventually(t, func() error {
		if got := count.Load(); got < want {
			return fmt.Errorf("%d requests of %d", got, want)
		}
		return nil
	})
}

func TestOneUsersSilentStoresLeaveSlotsForAnother(t *testing.T) {
	r := newRig(t)
	var hanging atomic.Int32
	for range 20 {
		r.shop(1, countedHang(&hanging))
	}
	r.startChanged(func(w *worker) { w.slots.stores = quota.NewShares(8) })
	awaitCount(t, &hanging, 4)

	// The first user is waiting at this store too, and has no slot for it.
	quick := r.shop(50, serveProduct)
	r.watch(2, quick, "/other/", 20)
	r.await(quick, 70)
	if got := hanging.Load(); got != 4 {
		t.Errorf("one user holds %d of 8 slots", got)
	}
}

func TestOneUsersHangingPagesDoNotStopTheirStoreForAnother(t *testing.T) {
	r := newRig(t)
	var hanging atomic.Int32
	store := r.shop(100, func(w http.ResponseWriter, request *http.Request) {
		if strings.HasPrefix(request.URL.Path, "/quick/") {
			serveProduct(w, request)
			return
		}
		countedHang(&hanging)(w, request)
	})
	r.startChanged(func(*worker) {})
	awaitCount(t, &hanging, initialWindow)
	r.watch(2, store, "/quick/", 5)
	r.await(store, 5)
}

func TestOneRequestServesAllSelectorsOfALink(t *testing.T) {
	const selectors = 300
	r := newRig(t)
	var requests, conditional atomic.Int32
	store := newShop(t, func(w http.ResponseWriter, request *http.Request) {
		requests.Add(1)
		w.Header().Set("ETag", `"v1"`)
		if request.Header.Get("If-None-Match") != "" {
			conditional.Add(1)
			w.WriteHeader(http.StatusNotModified)
			return
		}
		for i := 1; i <= selectors+1; i++ {
			fmt.Fprintf(w, `<p id="p%d">$%d</p>`, i, i)
		}
	})
	watch := func(first, last uint64) {
		var interests []schedule.Interest
		for id := first; id <= last; id++ {
			item := &schemas.Item{Id: id, Store: store, Url: "http://" + store + "/list", Selector: fmt.Sprint("#p", id)}
			interests = append(interests, schedule.Interest{Item: item, Watchers: 1})
		}
		r.must(r.schedule.Sync(t.Context(), time.Now().Add(-time.Minute), interests))
	}
	watch(1, selectors)
	r.start(settings{})
	r.await(store, selectors)
	r.awaitIdle(store)
	r.must(r.schedule.Recheck(t.Context(), []schedule.Recheck{{Store: store, ItemID: 7, At: time.Now()}}))
	r.await(store, 2*selectors)
	r.awaitIdle(store)
	watch(selectors+1, selectors+1) // A 304 would leave this one without a price.

	for _, got := range r.await(store, 3*selectors+1) {
		if uint64(got.GetOffer().GetPrice().GetMinor()) != 100*got.GetItem().GetId() {
			t.Fatalf("observed %v", got)
		}
	}
	if requests.Load() != 3 || conditional.Load() != 1 {
		t.Errorf("three rounds took %d requests, %d of them conditional", requests.Load(), conditional.Load())
	}
}

func (r *rig) awaitIdle(store string) {
	r.t.Helper()
	enginetest.Eventually(r.t, func() error {
		stores, err := r.schedule.Stores(r.t.Context(), store)
		if err == nil && stores[0].Leased+stores[0].Overdue > 0 {
			err = fmt.Errorf("the queue is %+v", stores[0])
		}
		return err
	})
}

func TestALinkToAPausedStoreDoesNotPauseItsOwn(t *testing.T) {
	paused := newShop(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	store := newShop(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://"+paused+"/p", http.StatusFound)
	})
	checker := newPageChecker(polite.Options{Rate: 1000, AllowPrivate: true}, nil)
	job := schedule.Job{{Store: store, ItemID: 1, URL: "http://" + store + "/short"}}
	refused, waiting := checker.check(t.Context(), job)[0], checker.check(t.Context(), job)[0]
	if !refused.busyUntil.IsZero() || refused.observations[0].GetHttpStatus() != http.StatusTooManyRequests {
		t.Errorf("the refusal gave %+v", refused)
	}
	if !waiting.busyUntil.IsZero() || !waiting.completed || time.Until(waiting.due) < 50*time.Minute {
		t.Errorf("the pause gave %+v", waiting)
	}
}

func TestALargeCompressedPageIsRead(t *testing.T) {
	store := newShop(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		fmt.Fprint(packer, "<!--", strings.Repeat("x", 3<<20), "-->", productPage)
		_ = packer.Close()
	})
	result := checkByRule(t, schedule.Task{Store: store, ItemID: 1, URL: "http://" + store + "/p"}, "")
	if got := result.observations[0]; got.GetOffer().GetPrice().GetMinor() != 1999 {
		t.Errorf("observed %v", got)
	}
}

func TestLargePagesAreParsedOneAtATimeAndSmallOnesPassThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		parser, bodies := newParser(), spool.New()
		parsing, finish := make(chan string, 9), make(chan struct{})
		submit := func(user, name, page string) {
			body, err := bodies.Fill(t.Context(), user, strings.NewReader(page), 10<<20)
			go func() {
				defer body.Close()
				use := func(*extract.Reader, []byte) {
					parsing <- name
					<-finish
				}
				err = errors.Join(err, parser.parse(t.Context(), parseRequest{user: user, body: body, use: use}))
				if err != nil {
					t.Error(err)
				}
			}()
			synctest.Wait()
		}
		want := func(names ...string) {
			t.Helper()
			synctest.Wait()
			var got []string
			for range len(parsing) {
				got = append(got, <-parsing)
			}
			if !slices.Equal(got, names) {
				t.Errorf("parsing began for %q, want %q", got, names)
			}
		}
		long := "<!--" + strings.Repeat("x", 5<<20)
		submit("a", "long", long)
		submit("a", "short but dense", strings.Repeat("<p>x", 100_000))
		submit("b", "another's", long)
		want("long")
		finish <- struct{}{}
		want("another's")
		submit("a", "small", productPage)
		want("small")
		close(finish)
		want("short but dense")
	})
}
