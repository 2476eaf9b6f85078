package notify

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const crowd = 100_000

// BenchmarkDelivery times one drop that 100,000 users each get as a message of their own, from the first request
// to the last. Then a bare client posts as many of the same body. Run it with -benchtime 1x.
func BenchmarkDelivery(b *testing.B) {
	var (
		requests, firstAt atomic.Int64
		sample            atomic.Pointer[[]byte]
	)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if requests.Add(1) == 1 {
			firstAt.Store(time.Now().UnixNano())
			sample.Store(&body)
		}
	}))
	defer receiver.Close()
	p := enginetest.DurablePipeline(b)
	fireCrowd(b, p, receiver.URL)
	debug.FreeOSMemory()

	enginetest.Run(b, func(ctx context.Context) error { return Run(ctx, p, settings{}.options(p)) })
	var memory runtime.MemStats
	var peak uint64
	for ; requests.Load() < crowd; time.Sleep(20 * time.Millisecond) {
		runtime.ReadMemStats(&memory)
		peak = max(peak, memory.Sys-memory.HeapReleased)
	}
	rate := crowd / time.Since(time.Unix(0, firstAt.Load())).Seconds()
	time.Sleep(5 * time.Second) // The stages finish their records, so as not to slow the bare client.
	bare := postBare(b, receiver.URL, *sample.Load())
	b.ReportMetric(rate, "notifications/s")
	b.ReportMetric(bare, "bare-posts/s")
	b.ReportMetric(rate/bare, "of-bare")
	b.ReportMetric(float64(peak>>20), "peak-MB")
}

// addCrowd adds users, in thousands, who each have a webhook and watch item 1.
func addCrowd(r *rig, count int, webhook func(user uint64) string) {
	view, secret := catalog.New(r.p.Redis()), channel.NewSecret()
	for first := uint64(1); first <= uint64(count); first += 1_000 {
		var (
			users   []catalog.Versioned[*schemas.UserEvent]
			watches []catalog.Versioned[*schemas.Watch]
		)
		for id := first; id < first+1_000; id++ {
			to := &schemas.Channel{Id: id, UserId: id, Kind: schemas.ChannelKind_CHANNEL_KIND_WEBHOOK, Address: webhook(id), Secret: secret}
			users = append(users,
				catalog.Versioned[*schemas.UserEvent]{Event: &schemas.UserEvent{Event: &schemas.UserEvent_User{User: &schemas.User{Id: id}}}},
				catalog.Versioned[*schemas.UserEvent]{Event: &schemas.UserEvent{Event: &schemas.UserEvent_Channel{Channel: to}}})
			watch := &schemas.Watch{Id: id, UserId: id, Item: item(1), Target: &schemas.Target{TenThousandths: 100_0000}}
			watches = append(watches, catalog.Versioned[*schemas.Watch]{Event: watch})
		}
		_, err := view.ApplyUsers(r.Context(), users)
		r.must(err)
		_, err = view.ApplyWatches(r.Context(), time.Now(), watches)
		r.must(err)
	}
}

// fireCrowd leaves an alert for every user on the topic.
func fireCrowd(b *testing.B, p *pipeline.Pipeline, webhook string) {
	r := &rig{TB: b, p: p}
	addCrowd(r, crowd, func(uint64) string { return webhook })
	var alerts atomic.Int64
	counter := pipeline.Sink[*schemas.Alert]{Name: "count", Input: pipeline.Alerts, Handle: func(_ context.Context, records []pipeline.Record[*schemas.Alert]) error {
		alerts.Add(int64(len(records)))
		return nil
	}}
	defer enginetest.Run(b, func(ctx context.Context) error { return counter.Run(ctx, p) })()
	defer startMatch(b, p, 0)()
	r.price(1, 90)
	enginetest.Eventually(b, func() error {
		if got := alerts.Load(); got < crowd {
			return fmt.Errorf("%d alerts so far", got)
		}
		return nil
	})
}

// postBare gives its rate, with as many connections as one destination gets from the notifier.
func postBare(b *testing.B, url string, body []byte) float64 {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: maxURLWorkers}}
	var posters sync.WaitGroup
	began := time.Now()
	for range maxURLWorkers {
		posters.Go(func() {
			for range crowd / maxURLWorkers {
				request, _ := http.NewRequestWithContext(b.Context(), http.MethodPost, url, bytes.NewReader(body))
				reply, err := client.Do(request)
				if err != nil {
					b.Error(err)
					return
				}
				reply.Body.Close()
			}
		})
	}
	posters.Wait()
	return crowd / time.Since(began).Seconds()
}
