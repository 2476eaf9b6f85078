package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/enginetest"
	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/internal/usage"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const (
	items       = 500_000
	stores      = 20
	usualPrice  = 100_00
	steadyRate  = 3_000
	steadyFor   = 20 * time.Second
	naiveSample = 30_000
)

// market is 500,000 items with two watches each, of which one is met by any fall.
type market struct {
	*stack
	random *rand.Rand
	prices []int64
}

func itemOf(index int) *schemas.Item {
	store, sku := fmt.Sprintf("shop%d.example", index%stores), fmt.Sprint("SKU-", index)
	return &schemas.Item{Id: ident.SKU(store, sku), Store: store, Sku: sku, Title: "Stainless steel kettle, 1.7 litres"}
}

func (m *market) addWatches() {
	view := catalog.New(m.p.Redis())
	for first := 0; first < items; first += 2_500 {
		var records []catalog.Versioned[*schemas.Watch]
		for index := first; index < first+2_500; index++ {
			item := itemOf(index)
			m.prices[index] = usualPrice + int64(index%5_000)*7
			for i, target := range []int64{m.prices[index] - 1, m.prices[index] / 2} {
				user := uint64(1 + (2*index+i)%400_000)
				watch := &schemas.Watch{Id: catalog.NewWatchID(user, item.GetId()), UserId: user, Item: item, Target: &schemas.Target{TenThousandths: target * 100}}
				records = append(records, catalog.Versioned[*schemas.Watch]{Event: watch})
			}
		}
		_, err := view.ApplyWatches(m.Context(), time.Now(), records)
		m.must(err)
	}
}

// observe reads some items, of which a share has moved by 3% to 9%, up or down.
func (m *market) observe(first, count int, changed float64, at time.Time) {
	for from := first; from < first+count; from += 10_000 {
		var batch []*schemas.Observation
		for n := from; n < min(from+10_000, first+count); n++ {
			index := n % items
			if m.random.Float64() < changed {
				m.prices[index] += m.prices[index] * (3 + m.random.Int64N(7)) * (2*m.random.Int64N(2) - 1) / 100
			}
			batch = append(batch, &schemas.Observation{
				Item: itemOf(index), ObservedAtMs: at.UnixMilli(), Status: schemas.Status_STATUS_PRICED, Source: schemas.Source_SOURCE_PUSH,
				Offer: &schemas.Offer{Price: &schemas.Money{Minor: m.prices[index], Currency: "USD"}, Stock: schemas.Stock_STOCK_IN},
			})
		}
		_, err := pipeline.Observations.Publish(m.Context(), m.p, batch...)
		m.must(err)
	}
}

// BenchmarkIngest times a backlog of observations until every stage has committed all that came of it,
// while a user creates watches. It then feeds a steady stream. The stages share one process, and
// the API shares this one with its client. Run it with -benchtime 1x.
func BenchmarkIngest(b *testing.B) {
	cfg := config.Default()
	cfg.Guard.ConfirmAfter = 0
	m := &market{stack: startEngines(b, cfg), random: rand.New(rand.NewPCG(1, 1)), prices: make([]int64, items)}
	pricetide := build(b)
	runStages := func() (stop func()) {
		return pricetide.start("run", "dedup", "guard", "history", "match", "--data", m.data)
	}
	m.addWatches()
	// All readings are of one UTC day, on which the stages have already seen each item.
	at := time.Now().Add(-20 * time.Second)
	m.observe(0, items, 0, at)
	m.observe(0, items, 0, at.Add(time.Second))
	stop := runStages()
	m.awaitDrained()
	stop()

	const rounds = 4
	for round := range rounds {
		m.observe(0, items, 0.05, at.Add(time.Duration(2+round)*time.Second))
	}
	bare, naive := m.readTopic(), m.roundTripPerRecord()
	m.serve()
	began, before := time.Now(), usage.OfTree(os.Getpid())
	runStages()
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
	return float64(m.consume(2*items, func([]byte, []byte) {})) / time.Since(began).Seconds()
}

// roundTripPerRecord gives the rate of a dedup loop that swaps each record's value in Redis by itself.
func (m *market) roundTripPerRecord() float64 {
	began := time.Now()
	count := m.consume(naiveSample, func(key, value []byte) {
		m.must(m.p.Redis().Set(m.Context(), "naive:"+string(key), value, time.Minute).Err())
	})
	return float64(count) / time.Since(began).Seconds()
}

// steady gives, for each alert, the time from its observation until it is read from the alerts topic.
func (m *market) steady() []time.Duration {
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
				delays = append(delays, time.Since(at))
			}
		}
		return nil
	}}
	defer enginetest.Run(m, func(ctx context.Context) error { return reader.Run(ctx, m.p) })()
	const tick = 20 * time.Millisecond
	perTick := int(steadyRate * tick / time.Second)
	for n := range int(steadyFor / tick) {
		due := since.Add(time.Duration(n) * tick)
		time.Sleep(time.Until(due))
		m.observe(n*perTick, perTick, 0.05, due)
	}
	m.awaitDrained()
	time.Sleep(time.Second)
	mu.Lock()
	defer mu.Unlock()
	return slices.Clone(delays)
}
