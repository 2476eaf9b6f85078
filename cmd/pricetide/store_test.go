package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/enginetest"
	"github.com/pricetide/pricetide/internal/polite"
	"github.com/pricetide/pricetide/internal/rules/polling"
	"github.com/pricetide/pricetide/internal/schedule"
	"github.com/pricetide/pricetide/internal/stores"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/guard"
)

func TestStoreCommands(t *testing.T) {
	p := enginetest.Pipeline(t)
	ctx, directory := t.Context(), stores.New(p, 5)
	prints := func(report func(context.Context, *stores.Directory) (string, error), words ...string) {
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
	if err := schedule.New(p.Redis(), polling.Rules{}).Sync(ctx, time.Now(), watched); err != nil {
		t.Fatal(err)
	}
	if _, err := polite.New(polite.Options{Redis: p.Redis(), AllowPrivate: true}).Get(ctx, polite.Request{URL: shop.URL}); err == nil {
		t.Fatal("the shop did not refuse")
	}
	prints((&storeListCommand{}).report, name, "backing_off", "of 4/s", "strike 1, until", "found")
	prints((&storeListCommand{Store: shop.URL + "/tv"}).report, "1 watched", "1 overdue", "2 requests in the last hour", "0.25 s")

	// An order outlasts a guard that is not running.
	order := storeOrder{Store: name, Note: "New layout"}
	impatient, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if _, err := (&storePauseCommand{order}).report(impatient, directory); !errors.Is(err, stores.ErrPending) {
		t.Errorf("with no guard, pausing gave %v", err)
	}
	enginetest.Run(t, func(ctx context.Context) error { return guard.Run(ctx, p, guard.Options{}) })
	prints((&storePauseCommand{storeOrder{Store: name}}).report, "is paused")
	prints((&storeListCommand{Store: name, JSON: true}).report, `"health": "paused"`, `"detail": "New layout"`)

	prints((&storeResumeCommand{storeOrder: order}).report, "discarded")
	prints((&storeResumeCommand{storeOrder: order}).report, "was not paused")
	prints((&storePauseCommand{order}).report, "is paused")
	prints((&storeResumeCommand{storeOrder: order, Accept: true}).report, "accepted")

	if _, err := (&storePauseCommand{storeOrder{Store: "nowhere"}}).report(ctx, directory); !errors.Is(err, stores.ErrUnknown) {
		t.Errorf("an unknown store gave %v", err)
	}
	if err := execute([]string{"store", "resume", name, "--accept", "--discard"}); err == nil || !strings.Contains(err.Error(), "together") {
		t.Errorf("--accept with --discard gave %v", err)
	}
}
