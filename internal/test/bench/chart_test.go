package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages"
)

const (
	readers    = 64
	chartRate  = 5_000
	chartRound = 3 * time.Second
)

// BenchmarkChart has 64 users each read the cached 90-day chart of an item of their own, and
// then the same bytes from an empty handler. Run it with -benchtime 1x.
func BenchmarkChart(b *testing.B) {
	cfg := config.Default()
	cfg.Limits.RequestsPerMinute = 1 << 30
	cfg.Fetch.AllowPrivate, cfg.Fetch.Rate = true, readers
	s := startEngines(b, cfg)
	s.serve(stages.Index, stages.Fetch, stages.History)

	var storeRequests atomic.Int32
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		storeRequests.Add(1)
		fmt.Fprint(w, `<h1>Kettle</h1><p class="price">USD 100.00</p>`)
	}))
	defer shop.Close()
	paths, tokens := s.addReaders(shop.URL)
	for storeRequests.Load() <= readers { // Each page's first check, and robots.txt.
		time.Sleep(100 * time.Millisecond)
	}
	storeRequests.Store(0)

	var (
		answer bytes.Buffer
		shown  struct{ Days []json.RawMessage }
	)
	s.must(s.call(tokens[0], http.MethodGet, s.api+paths[0], "", &answer))
	chart := answer.Bytes()
	if json.Unmarshal(chart, &shown) != nil || len(shown.Days) < 89 {
		b.Fatalf("the chart is %.300s", chart)
	}
	empty := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(chart)))
		_, _ = w.Write(chart)
	}))
	defer empty.Close()

	// load gives each request's time from when it was due. With no gap, each reader asks as fast as it can.
	load := func(server string, gap time.Duration) []time.Duration {
		var group sync.WaitGroup
		times, began := make([][]time.Duration, readers), time.Now()
		for i := range readers {
			group.Go(func() {
				for due := began.Add(gap * time.Duration(i) / readers); time.Since(began) < chartRound; due = due.Add(gap) {
					time.Sleep(time.Until(due))
					if err := s.call(tokens[i], http.MethodGet, server+paths[i], "", io.Discard); err != nil {
						b.Error(err)
						return
					}
					times[i] = append(times[i], time.Since(due))
				}
			})
		}
		group.Wait()
		return slices.Concat(times...)
	}
	load(s.api, 0)
	var rates, ratios []float64
	for range 3 {
		cached, bare := len(load(s.api, 0)), len(load(empty.URL, 0))
		rates, ratios = append(rates, float64(cached)/chartRound.Seconds()), append(ratios, float64(cached)/float64(bare))
	}
	b.ReportMetric(slices.Sorted(slices.Values(rates))[1], "charts/s")
	b.ReportMetric(slices.Sorted(slices.Values(ratios))[1], "of-empty-handler")
	b.ReportMetric(percentile(load(s.api, readers*time.Second/chartRate), 99), "p99-ms-at-5000/s")
	b.ReportMetric(percentile(load(empty.URL, readers*time.Second/chartRate), 99), "empty-p99-ms")
	b.ReportMetric(float64(storeRequests.Load()), "store-requests")
}

// addReaders gives each user a page at a shop, with 100 days of prices.
func (s *stack) addReaders(shop string) (paths, tokens []string) {
	for i := range readers {
		user, token, err := catalog.NewWriter(s.p).AddUser(s.Context(), fmt.Sprint("reader", i), false)
		s.must(err)
		var (
			answer bytes.Buffer
			watch  struct {
				ID uint64 `json:"watch_id,string"`
			}
		)
		s.must(s.call(token, http.MethodPost, s.api+"/v1/watches", fmt.Sprintf(`{"url": "%s/products/%d"}`, shop, i), &answer))
		s.must(json.Unmarshal(answer.Bytes(), &watch))
		stored, err := catalog.New(s.p.Redis()).Watch(s.Context(), user.GetId(), watch.ID)
		s.must(err)

		history := &schemas.History{Item: stored.GetItem()}
		for day := 100; day >= 0; day -= 5 {
			offer := &schemas.Offer{Price: &schemas.Money{Minor: int64(usualPrice + day), Currency: "USD"}}
			history.Readings = append(history.Readings, &schemas.Reading{ObservedAtMs: time.Now().AddDate(0, 0, -day).UnixMilli(), Offer: offer})
		}
		_, err = pipeline.Prices.Publish(s.Context(), s.p, &schemas.PriceEvent{Event: &schemas.PriceEvent_History{History: history}})
		s.must(err)
		paths, tokens = append(paths, "/v1/items/"+ident.Format(stored.GetItem().GetId())+"/history"), append(tokens, token)
	}
	s.await(pipeline.Prices.Name(), pipeline.Prices.Await, "history")
	return paths, tokens
}
