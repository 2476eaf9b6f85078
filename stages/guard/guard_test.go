package guard_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/stagetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages"
)

const (
	store = "shop.example"
	items = 12
)

// readAll pushes one reading of every item.
func readAll(t *testing.T, p *pipeline.Pipeline, at time.Time, percent int64) {
	t.Helper()
	readAllFrom(t, p, schemas.Source_SOURCE_PUSH, at, percent)
}

func readAllFrom(t *testing.T, p *pipeline.Pipeline, source schemas.Source, at time.Time, percent int64) {
	t.Helper()
	var events []*schemas.ChangeEvent
	for id := range int64(items) {
		events = append(events, &schemas.ChangeEvent{Event: &schemas.ChangeEvent_Change{Change: &schemas.Change{Observation: &schemas.Observation{
			Item: &schemas.Item{Id: uint64(id + 1), Store: store, Sku: fmt.Sprint("sku-", id)}, ObservedAtMs: at.UnixMilli(),
			Status: schemas.Status_STATUS_PRICED, Source: source,
			Offer: &schemas.Offer{Price: &schemas.Money{Minor: (300 + 70*id) * percent, Currency: "USD"}},
		}}}})
	}
	if _, err := pipeline.Changes.Publish(t.Context(), p, events...); err != nil {
		t.Fatal(err)
	}
}

func TestAdminsAreNotifiedOfAPauseAndItsEnd(t *testing.T) {
	p := enginetest.Pipeline(t)
	writer := catalog.NewWriter(p)
	for name, admin := range map[string]bool{"operator": true, "shopper": false} {
		if _, _, err := writer.AddUser(t.Context(), name, admin); err != nil {
			t.Fatal(err)
		}
	}
	var (
		mu      sync.Mutex
		notices []*schemas.Alert
	)
	sink := pipeline.Sink[*schemas.Alert]{Name: "test", Input: pipeline.Alerts, Handle: func(_ context.Context, records []pipeline.Record[*schemas.Alert]) error {
		mu.Lock()
		defer mu.Unlock()
		for _, record := range records {
			notices = append(notices, record.Event)
		}
		return nil
	}}
	await := func(paused int, want ...string) {
		t.Helper()
		enginetest.Eventually(t, func() error {
			mu.Lock()
			defer mu.Unlock()
			var got []string
			for _, notice := range notices {
				got = append(got, fmt.Sprint(enum.Name(notice.GetKind()), " ", notice.GetUserId() == catalog.UserID("operator")))
			}
			series, err := testutil.GatherAndCount(p.Metrics().(prometheus.Gatherer), "pricetide_store_paused")
			if err != nil {
				return err
			}
			if series != paused || !slices.Equal(got, want) {
				return fmt.Errorf("got %q and %d paused stores; want %q and %d", got, series, want, paused)
			}
			return nil
		})
	}
	enginetest.Run(t, func(ctx context.Context) error { return sink.Run(ctx, p) })
	stagetest.Start(t, p, stages.Guard)

	start := time.Now().Add(-5 * time.Hour)
	readAll(t, p, start, 100)
	readAll(t, p, start.Add(time.Hour), 100)
	readAll(t, p, start.Add(3*time.Hour), 1)
	await(1, "store_paused true")
	if want := "sku-1 had 370.00 USD and now reads 3.70 USD."; !strings.Contains(notices[0].GetDetail(), want) {
		t.Errorf("the evidence is %q, want %q in it", notices[0].GetDetail(), want)
	}
	readAll(t, p, start.Add(4*time.Hour), 100)
	await(0, "store_paused true", "store_resumed true")
}

func TestASaleHasItsStoreCheckedAtTheGivenRate(t *testing.T) {
	// At the default rate, so many would take minutes to come due.
	const unread, rate = 1_000, 1e6
	p, ctx, now := enginetest.Pipeline(t), t.Context(), time.Now()
	queue := schedule.New(p.Redis(), polling.Defaults())
	var interests []schedule.Interest
	for n := range uint64(unread) {
		item := &schemas.Item{Id: items + 1 + n, Store: store, Url: fmt.Sprint("https://", store, "/", n)}
		interests = append(interests, schedule.Interest{Item: item, Watchers: 1})
	}
	if err := queue.Sync(ctx, now.Add(3*time.Hour), interests); err != nil {
		t.Fatal(err)
	}
	readAllFrom(t, p, schemas.Source_SOURCE_PAGE, now.Add(-time.Minute), 100)
	readAllFrom(t, p, schemas.Source_SOURCE_PAGE, now, 80)
	cfg := stagetest.Config()
	cfg.Fetch.Rate = rate
	stagetest.StartWith(t, p, stages.Guard, stages.Options{Config: cfg})
	enginetest.Eventually(t, func() error {
		queues, err := queue.Stores(ctx, store)
		if err == nil && queues[0].Overdue != unread {
			return fmt.Errorf("the queues are %+v, want every item due", queues)
		}
		return err
	})
}
