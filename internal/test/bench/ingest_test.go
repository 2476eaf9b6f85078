package bench

import (
	"context"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/usage"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const (
	items       = 500_000
	steadyRate  = 3_000
	steadyFor   = 20 * time.Second
	naiveSample = 30_000
)

// BenchmarkIngest times a backlog of observations until every stage has committed all that came of it,
// while a user creates watches. It then feeds a steady stream. The stages share one process, and
// the API shares this one with its client. Run it with -benchtime 1x.
func BenchmarkIngest(b *testing.B) {
	const rounds = 4
	m := newMarket(build(b), items, 20)
	m.addWatches(2)
	m.open()
	m.observeAll(rounds, 0.05)
	bare, naive := m.readTopic(), m.roundTripPerRecord()
	m.serve()
	began, before := time.Now(), usage.OfTree(os.Getpid())
	m.runStages()
	creations := m.createWatchesUntil(m.awaitDrained)
	rate := rounds * items / time.Since(began).Seconds()
	b.ReportMetric(rate, "observations/s")
	b.ReportMetric((usage.OfTree(os.Getpid()).CPUSeconds-before.CPUSeconds)*1e6/(rounds*items), "cpu-µs/observation")
	b.ReportMetric(rate/naive, "x-round-trip-loop")
	b.ReportMetric(rate/bare, "of-bare-read")
	b.ReportMetric(percentile(creations, 50), "create-p50-ms")
	b.ReportMetric(percentile(creations, 99), "create-p99-ms")

	delays := m.steady()
	b.ReportMetric(percentile(delays, 50), "steady-p50-ms")
	b.ReportMetric(percentile(delays, 99), "steady-p99-ms")
}

// readTopic gives the rate of a consumer that does nothing, not even decode.
func (m *market) readTopic() float64 {
	began := time.Now()
	return float64(m.consume(pipeline.Observations.Name(), 2*items, func([]byte, []byte) {})) / time.Since(began).Seconds()
}

// roundTripPerRecord gives the rate of a dedup loop that swaps each record's value in Redis by itself.
func (m *market) roundTripPerRecord() float64 {
	began := time.Now()
	count := m.consume(pipeline.Observations.Name(), naiveSample, func(key, value []byte) {
		m.must(m.p.Redis().Set(m.Context(), "naive:"+string(key), value, time.Minute).Err())
	})
	return float64(count) / time.Since(began).Seconds()
}

// steady gives, for each alert, the time from the observation that confirms its price until it is read from the alerts topic.
// Each item is read at one tick, where its price may have moved, and again at the next.
func (m *market) steady() []time.Duration {
	const tick = 20 * time.Millisecond
	m.observeAll(1, 0) // This confirms the falls that the backlog left waiting.
	m.awaitDrained()
	var (
		mu     sync.Mutex
		delays []time.Duration
		since  = time.Now().Add(5 * time.Second) // By then the reader has passed the older alerts.
	)
	reader := pipeline.Sink[*schemas.Alert]{Name: "bench", Input: pipeline.Alerts, Handle: func(_ context.Context, records []pipeline.Record[*schemas.Alert]) error {
		mu.Lock()
		defer mu.Unlock()
		for _, record := range records {
			if at := time.UnixMilli(record.Event.GetObservedAtMs()); at.After(since) {
				delays = append(delays, time.Since(at.Add(tick)))
			}
		}
		return nil
	}}
	defer enginetest.Run(m, func(ctx context.Context) error { return reader.Run(ctx, m.p) })()
	perTick := int(steadyRate*tick/time.Second) / 2
	var batch []*schemas.Observation
	for n := range int(steadyFor / tick) {
		// Each is timed from when it was due. Those that fall due during a publish share the next.
		due := since.Add(time.Duration(n) * tick)
		if time.Now().Before(due) {
			m.publish(batch)
			batch = nil
			time.Sleep(time.Until(due))
		}
		if n > 0 {
			batch = append(batch, m.observe((n-1)*perTick, perTick, 0, due)...)
		}
		batch = append(batch, m.observe(n*perTick, perTick, 0.1, due)...) // That is 5% of all observations.
	}
	m.publish(batch)
	m.awaitDrained()
	time.Sleep(time.Second)
	mu.Lock()
	defer mu.Unlock()
	if len(delays) == 0 {
		m.Fatal("the steady stream brought no alert")
	}
	return slices.Clone(delays)
}
