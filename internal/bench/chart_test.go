package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/app"
	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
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
	s := startEngines(b, cfg)
	s.serve(app.History)
	paths, tokens := s.addReaders()
	chart, err := s.call(tokens[0], http.MethodGet, s.api+paths[0], "")
	var shown struct{ Days []json.RawMessage }
	if s.must(err); json.Unmarshal(chart, &shown) != nil || len(shown.Days) < 89 {
		b.Fatalf("the chart is %.300s", chart)
	}
	empty := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(chart) }))
	defer empty.Close()

	// load gives each request's time from when it was due. With no gap, each reader asks as fast as it can.
	load := func(server string, gap time.Duration) []time.Duration {
		var group sync.WaitGroup
		times, began := make([][]time.Duration, readers), time.Now()
		for i := range readers {
			group.Go(func() {
				for due := began.Add(gap * time.Duration(i) / readers); time.Since(began) < chartRound; due = due.Add(gap) {
					time.Sleep(time.Until(due))
					if _, err := s.call(tokens[i], http.MethodGet, server+paths[i], ""); err != nil {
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
}

func (s *stack) addReaders() (paths, tokens []string) {
	for i := range readers {
		item := itemOf(i)
		history := &schemas.History{Item: item}
		for day := 100; day >= 0; day -= 5 {
			offer := &schemas.Offer{Price: &schemas.Money{Minor: int64(usualPrice + day), Currency: "USD"}}
			history.Readings = append(history.Readings, &schemas.Reading{ObservedAtMs: time.Now().AddDate(0, 0, -day).UnixMilli(), Offer: offer})
		}
		_, err := pipeline.Prices.Publish(s.Context(), s.p, &schemas.PriceEvent{Event: &schemas.PriceEvent_History{History: history}})
		s.must(err)
		_, token, err := catalog.NewWriter(s.p).AddUser(s.Context(), fmt.Sprint("reader", i), false)
		s.must(err)
		_, err = s.call(token, http.MethodPost, s.api+"/v1/watches", fmt.Sprintf(`{"store": %q, "sku": %q}`, item.GetStore(), item.GetSku()))
		s.must(err)
		paths, tokens = append(paths, "/v1/items/"+ident.Format(item.GetId())+"/history"), append(tokens, token)
	}
	s.await(pipeline.Prices.Name(), pipeline.Prices.Await, "history")
	return paths, tokens
}
