package bench

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/app"
	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/stages"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

// stack is the three embedded engines, each a process that writes to disk.
type stack struct {
	*testing.B
	Config           config.Config
	p                *pipeline.Pipeline
	data, api, token string
}

func startEngines(b *testing.B, cfg config.Config) *stack {
	s, stop := startEnginesIn(b, cfg, b.TempDir())
	b.Cleanup(stop)
	return s
}

func startEnginesIn(b *testing.B, cfg config.Config, data string) (s *stack, stop func()) {
	s = &stack{B: b, data: data}
	engines, err := engine.Start(b.Context(), engine.Options{Dir: s.data, Config: cfg, Progress: os.Stderr})
	s.must(err)
	s.Config = engines.Config
	p, disconnect, err := connect.Pipeline(b.Context(), s.Config, connect.Process{})
	s.must(err)
	s.p = p
	_, s.token, err = catalog.NewWriter(p).AddUser(b.Context(), "bench", true)
	s.must(err)
	return s, func() {
		disconnect()
		s.must(engines.Close())
	}
}

func (s *stack) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// serve runs the API and other roles in this process.
func (s *stack) serve(others ...stages.Role) {
	listener, err := app.Listen(s.Context(), "127.0.0.1:0")
	s.must(err)
	s.api = "http://" + listener.Addr().String()
	enginetest.Run(s, func(ctx context.Context) error {
		return app.Run(ctx, app.Options{Config: s.Config, Roles: append(others, app.API), Listener: listener, Instance: "bench", Logger: slog.Default()})
	})
	s.must(s.call("", http.MethodGet, s.api+"/readyz", "", io.Discard))
}

func (s *stack) kafka(opts ...kgo.Opt) *kgo.Client {
	base, err := connect.Kafka(s.Config.Kafka)
	s.must(err)
	client, err := kgo.NewClient(append(base, opts...)...)
	s.must(err)
	return client
}

// await returns once some stages have committed all that a topic holds now.
func (s *stack) await(topic string, wait func(context.Context, *pipeline.Pipeline, string, []pipeline.Position) error, stages ...string) {
	admin := kadm.NewClient(s.kafka())
	defer admin.Close()
	ends, err := admin.ListEndOffsets(s.Context(), topic)
	s.must(err)
	var last []pipeline.Position
	for _, end := range ends[topic] {
		if end.Offset > 0 {
			last = append(last, pipeline.Position{Partition: end.Partition, Offset: end.Offset - 1})
		}
	}
	for _, stage := range stages {
		s.must(wait(s.Context(), s.p, stage, last))
	}
}

// awaitDrained waits for each stage in the order that work flows, so nothing is left in between.
func (s *stack) awaitDrained() {
	s.await(pipeline.Observations.Name(), pipeline.Observations.Await, "dedup")
	s.await(pipeline.Changes.Name(), pipeline.Changes.Await, "guard", "checks")
	s.await(pipeline.Prices.Name(), pipeline.Prices.Await, "match", "history")
	s.await(pipeline.Deliveries.Name(), pipeline.Deliveries.Await, "outcomes")
}

// consume reads at least some records of a topic, and gives their number.
func (s *stack) consume(topic string, atLeast int, visit func(key, value []byte)) (count int) {
	client := s.kafka(kgo.ConsumeTopics(topic))
	defer client.Close()
	for count < atLeast {
		fetches := client.PollRecords(s.Context(), 10_000)
		s.must(fetches.Err())
		for record := range fetches.RecordsAll() {
			visit(record.Key, record.Value)
			count++
		}
	}
	return count
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: readers}}

// call copies the answer to into.
func (s *stack) call(token, method, url, body string, into io.Writer) error {
	request, err := http.NewRequestWithContext(s.Context(), method, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	reply, err := client.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s", method, url, reply.Status)
	}
	_, err = io.Copy(into, reply.Body)
	return err
}

// createWatchesUntil times ten requests a second, for as long as wait takes.
func (s *stack) createWatchesUntil(wait func()) (times []time.Duration) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		wait()
	}()
	for {
		select {
		case <-done:
			return times
		case <-time.After(100 * time.Millisecond):
		}
		began := time.Now()
		watch := fmt.Sprintf(`{"store": "other.example", "sku": "%d", "target_price": 5}`, len(times))
		s.must(s.call(s.token, http.MethodPost, s.api+"/v1/watches", watch, io.Discard))
		times = append(times, time.Since(began))
	}
}

// percentile is in milliseconds.
func percentile(times []time.Duration, percent int) float64 {
	return float64(slices.Sorted(slices.Values(times))[(len(times)-1)*percent/100]) / float64(time.Millisecond)
}
