package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/shop/polite"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/stagetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/internal/view/stores"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages"
	"github.com/pricetide/pricetide/stages/guard"
)

func TestStoreCommands(t *testing.T) {
	p := enginetest.Pipeline(t)
	ctx, directory := t.Context(), stores.New(p, stages.Latest(p), 5)
	prints := func(report storeReport, words ...string) {
		t.Helper()
		text, err := report(ctx, directory)
		for _, word := range words {
			if err != nil || !strings.Contains(text, word) {
				t.Errorf("got %v and no %q in:\n%s", err, word, text)
			}
		}
	}
	prints((&storeListCommand{}).report, "No stores yet")
	prints((&storeListCommand{JSON: true}).report, `"stores": []`)

	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/robots.txt" {
			w.Header().Set("Retry-After", "600")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		fmt.Fprint(w, "User-agent: *\nCrawl-delay: 0.25")
	}))
	defer shop.Close()
	name := shop.Listener.Addr().String()
	watched := []schedule.Interest{{Item: &schemas.Item{Id: 1, Store: name, Url: shop.URL}, Watchers: 1}}
	if err := schedule.New(p.Redis(), polling.Defaults()).Sync(ctx, time.Now(), watched); err != nil {
		t.Fatal(err)
	}
	if _, err := polite.New(polite.Options{Redis: p.Redis(), AllowPrivate: true}).Get(ctx, polite.Request{URL: shop.URL}); err == nil {
		t.Fatal("the shop did not refuse")
	}
	prints((&storeListCommand{}).report, name, "backing_off", "of 4/s", "strike 1, until", "found")
	prints((&storeListCommand{Store: shop.URL + "/tv"}).report, "1 watched", "1 overdue", "2 requests in the last hour", "0.25 s")

	// A command outlasts a guard that is not running.
	flags := pauseFlags{Store: name, Note: "New layout"}
	shortCtx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if _, err := (&storePauseCommand{flags}).report(shortCtx, directory); !errors.Is(err, stores.ErrPending) {
		t.Errorf("with no guard, pausing gave %v", err)
	}
	stagetest.Start(t, p, stages.Guard)
	prints((&storePauseCommand{pauseFlags{Store: name}}).report, "is paused")
	prints((&storeListCommand{Store: name, JSON: true}).report, `"health": "paused"`, `"detail": "New layout"`)

	prints((&storeResumeCommand{pauseFlags: flags}).report, "discarded")
	prints((&storeResumeCommand{pauseFlags: flags}).report, "was not paused")
	prints((&storePauseCommand{flags}).report, "is paused")
	prints((&storeResumeCommand{pauseFlags: flags, Accept: true}).report, "accepted")

	if _, err := (&storePauseCommand{pauseFlags{Store: "nowhere"}}).report(ctx, directory); !errors.Is(err, stores.ErrUnknown) {
		t.Errorf("an unknown store gave %v", err)
	}
	if err := execute([]string{"store", "resume", name, "--accept", "--discard"}); err == nil || !strings.Contains(err.Error(), "together") {
		t.Errorf("--accept with --discard gave %v", err)
	}
}

func TestAPausedStoreSaysHowManyPeopleAcceptingWouldAlert(t *testing.T) {
	p := enginetest.Pipeline(t)
	ctx, directory := t.Context(), stores.New(p, stages.Latest(p), 5)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	stagetest.Start(t, p, stages.Guard)
	var (
		watches []catalog.Versioned[*schemas.Watch]
		changes []*schemas.ChangeEvent
	)
	for id := uint64(1); id <= 12; id++ {
		item := &schemas.Item{Id: id, Store: "corner"}
		watch := &schemas.Watch{Id: id, UserId: id%3 + 1, Item: item, Target: &schemas.Target{TenThousandths: 50_0000}}
		watches = append(watches, catalog.Versioned[*schemas.Watch]{Event: watch})
		changes = append(changes, &schemas.ChangeEvent{Event: &schemas.ChangeEvent_Change{Change: &schemas.Change{Observation: &schemas.Observation{
			Item: item, ObservedAtMs: time.Now().UnixMilli(), Status: schemas.Status_STATUS_PRICED,
			Offer: &schemas.Offer{Price: &schemas.Money{Minor: 100, Currency: "USD"}},
		}}}})
	}
	_, err := catalog.New(p.Redis()).ApplyWatches(ctx, time.Now(), watches)
	must(err)
	pause := &schemas.StoreCommand{Store: "corner", Action: schemas.StoreAction_STORE_ACTION_PAUSE}
	changes = slices.Insert(changes, 0, &schemas.ChangeEvent{Event: &schemas.ChangeEvent_Command{Command: pause}})
	positions, err := pipeline.Changes.Publish(ctx, p, changes...)
	must(err)
	must(pipeline.Changes.Await(ctx, p, guard.Name, positions))

	for _, test := range []struct {
		report storeReport
		want   string
	}{
		{(&storeListCommand{}).report, "Quarantined: 12 prices. If accepted, 3 people would be told."},
		{(&storeListCommand{JSON: true}).report, `"people_to_tell": 3,`},
		{(&storeResumeCommand{pauseFlags: pauseFlags{Store: "corner"}, Accept: true}).report, "12 prices, and 3 people will be told"},
	} {
		if text, err := test.report(ctx, directory); err != nil || !strings.Contains(text, test.want) {
			t.Errorf("got %v and no %q in:\n%s", err, test.want, text)
		}
	}
}
