package fetch

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/shop/feed"
	"github.com/pricetide/pricetide/internal/shop/polite"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
)

func TestAnInvalidObservationFailsOnlyItsOwnCheck(t *testing.T) {
	r := newRig(t)
	faults := map[string]func(schedule.Job, *report){
		"/0": func(_ schedule.Job, got *report) {
			got.observations[0].ObservedAtMs = time.Now().AddDate(1, 0, 0).UnixMilli()
		},
		"/1": func(_ schedule.Job, got *report) { got.observations[0].Item.Title = "\xff" },
		"/2": func(_ schedule.Job, got *report) { got.observations[0].Offer.Price.Currency = "" },
		"/3": func(job schedule.Job, got *report) { *got = panicReports(job, "a fault in \xff")[0] },
	}
	faultOf := func(link string) func(schedule.Job, *report) { return faults[link[strings.LastIndex(link, "/"):]] }
	items := len(faults) + 3
	store := r.shop(items, serveProduct)

	// The test does the jobs itself, and damages their reports on the way to record.
	w := r.newWorker()
	jobs, err := w.schedule.Claim(t.Context(), time.Now(), schedule.Claim{Store: store, Owner: w.name, Limit: items})
	r.must(err)
	for _, job := range jobs {
		result := w.check(t.Context(), job)[0]
		if fault := faultOf(job[0].URL); fault != nil {
			fault(job, &result)
		}
		w.finished <- finishedCheck{job[0], result}
	}
	close(w.finished)
	w.record(t.Context())

	for _, got := range r.await(store, items) {
		isFaulty := faultOf(got.GetItem().GetUrl()) != nil
		if isFaulty != (got.GetStatus() == schemas.Status_STATUS_ERROR) {
			t.Errorf("observed %v", got)
		}
	}
	r.awaitIdle(store)
}

func TestAPanicFailsOnlyItsOwnCheck(t *testing.T) {
	r := newRig(t)
	store := r.shop(3, func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/0" {
			fmt.Fprint(w, "<!--", strings.Repeat("x", 2*smallPageMemory/memoryPerByte), "-->")
		}
		serveProduct(w, request)
	})
	// Without its queue for large pages, the parser panics on the one page that is large.
	r.startChanged(func(w *worker) { w.pages.parser.large = nil })
	for _, got := range r.await(store, 3) {
		isLarge := strings.HasSuffix(got.GetItem().GetUrl(), "/0")
		if isLarge != (got.GetStatus() == schemas.Status_STATUS_ERROR) || isLarge != strings.Contains(got.GetCause(), "nil pointer") {
			t.Errorf("observed %v", got)
		}
	}
	r.awaitIdle(store)
}

func TestAPanicInAFeedIsAnError(t *testing.T) {
	store := newShop(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "id,link,price\n1,https://shop.example/1,5.00 USD\n")
	})
	download := feed.Download{
		Client: polite.New(polite.Options{Rate: 1000, AllowPrivate: true}),
		Source: feed.Source{Kind: feed.Merchant, URL: "http://" + store + "/feed.csv"},
		Visit:  func(feed.Entry) { panic("a fault") },
	}
	if err := runSafely(t.Context(), &download); err == nil || !strings.Contains(err.Error(), "a fault") {
		t.Errorf("got %v", err)
	}
}

func TestItemsAreCheckedAfterTheClockStepsBack(t *testing.T) {
	r := newRig(t)
	store, ctx := r.shop(2, serveProduct), t.Context()
	// A year from now, one item was checked, one was leased, and the store had just been asked.
	ahead := time.Now().AddDate(1, 0, 0)
	jobs, err := r.schedule.Claim(ctx, ahead, schedule.Claim{Store: store, Owner: "another", Limit: 2})
	r.must(err)
	r.must(r.schedule.Complete(ctx, []schedule.Outcome{{Task: jobs[0][0], Began: ahead, Finding: polling.First}}))
	r.must(r.schedule.MarkIdle(ctx, ahead, store))
	client, budget, micros := r.pipeline.Redis(), "pt:polite:{"+store+"}", ahead.UnixMicro()
	r.must(client.HSet(ctx, budget, "last", micros, "next", micros+1000, "paused_until", micros+2000).Err())
	unreachable := fmt.Sprintf(`{"status":"unreachable","failures":1,"refresh_at":%q}`, ahead.Format(time.RFC3339))
	r.must(client.HSet(ctx, budget+":robots", "http://"+store, unreachable).Err())
	r.must(client.Set(ctx, budget+":lease:http://"+store, "another", time.Until(ahead)).Err())

	r.start(settings{})
	for _, got := range r.await(store, 2) {
		if got.GetStatus() != schemas.Status_STATUS_PRICED {
			t.Errorf("observed %v", got)
		}
	}
}

func TestTheKeysOfAStoreThatNobodyWatchesEnd(t *testing.T) {
	r := newRig(t)
	store, ctx, client := r.shop(1, serveProduct), t.Context(), r.pipeline.Redis()
	r.start(settings{})
	item := r.await(store, 1)[0].GetItem()
	r.must(r.schedule.Sync(ctx, time.Now(), []schedule.Interest{{Item: item}}))
	enginetest.Eventually(t, func() error {
		for _, key := range client.Keys(ctx, "pt:*").Val() {
			isOurs := strings.Contains(key, store) || strings.Contains(key, "{schedule}")
			isOnePerInstallation := key == "pt:{schedule}:upgraded" || key == "pt:{schedule}:pulse"
			if isOurs && !isOnePerInstallation && client.TTL(ctx, key).Val() < 0 {
				return fmt.Errorf("%s stays for ever", key)
			}
		}
		return nil
	})
}
