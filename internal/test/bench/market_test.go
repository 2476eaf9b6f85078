package bench

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const usualPrice = 100_00

// market is a stack with items whose prices are pushed. The second reading of a price confirms it.
type market struct {
	*stack
	program program
	stores  int
	random  *rand.Rand
	prices  []int64
	// at is the time of the last round. Rounds are of one UTC day, unless the run spans midnight.
	at time.Time
}

func newMarket(pricetide program, items, stores int) *market {
	cfg := config.Default()
	cfg.Guard.ConfirmAfter = 0
	return marketOn(startEngines(pricetide.B, cfg), pricetide, items, stores)
}

func marketOn(s *stack, pricetide program, items, stores int) *market {
	m := &market{
		stack: s, program: pricetide, stores: stores,
		random: rand.New(rand.NewPCG(1, 1)), prices: make([]int64, items), at: time.Now().Add(-time.Minute),
	}
	for index := range m.prices {
		m.prices[index] = usualPrice + int64(index%5_000)*7
	}
	return m
}

// runStages runs those from observations to history and alerts, in one process.
func (m *market) runStages() (stop func()) {
	return m.program.start("run", "dedup", "guard", "history", "match", "--data", m.data)
}

func (m *market) item(index int) *schemas.Item {
	store, sku := fmt.Sprintf("shop%d.example", index%m.stores), fmt.Sprint("SKU-", index)
	return &schemas.Item{Id: ident.SKU(store, sku), Store: store, Sku: sku, Title: "Stainless steel kettle, 1.7 litres"}
}

// addWatches gives each item as many. Any fall meets every other one.
func (m *market) addWatches(perItem int) {
	const batch, users = 5_000, 400_000
	view, count := catalog.New(m.p.Redis()), perItem*len(m.prices)
	for first := 0; first < count; first += batch {
		var records []catalog.Versioned[*schemas.Watch]
		for n := first; n < min(first+batch, count); n++ {
			item, price, user := m.item(n/perItem), m.prices[n/perItem], uint64(1+n%users)
			target := &schemas.Target{TenThousandths: 100 * [...]int64{price - 1, price / 2}[n%2]}
			watch := &schemas.Watch{Id: catalog.NewWatchID(user, item.GetId()), UserId: user, Item: item, Target: target}
			records = append(records, catalog.Versioned[*schemas.Watch]{Event: watch})
		}
		_, err := view.ApplyWatches(m.Context(), time.Now(), records)
		m.must(err)
	}
}

// open has the stages take and confirm each item's first price.
func (m *market) open() {
	m.observeAll(2, 0)
	defer m.runStages()()
	m.awaitDrained()
}

func (m *market) observeAll(rounds int, changed float64) {
	const batch = 10_000
	for range rounds {
		m.at = m.at.Add(time.Second)
		for first := 0; first < len(m.prices); first += batch {
			m.publish(m.observe(first, min(batch, len(m.prices)-first), changed, m.at))
		}
	}
}

// observe reads some items, of which a share has moved by 3% to 9%, up or down.
func (m *market) observe(first, count int, changed float64, at time.Time) (batch []*schemas.Observation) {
	for index := first; index < first+count; index++ {
		if m.random.Float64() < changed {
			m.prices[index] += m.prices[index] * (3 + m.random.Int64N(7)) * (2*m.random.Int64N(2) - 1) / 100
		}
		batch = append(batch, &schemas.Observation{
			Item: m.item(index), ObservedAtMs: at.UnixMilli(), Status: schemas.Status_STATUS_PRICED, Source: schemas.Source_SOURCE_PUSH,
			Offer: &schemas.Offer{Price: &schemas.Money{Minor: m.prices[index], Currency: "USD"}, Stock: schemas.Stock_STOCK_IN},
		})
	}
	return batch
}

func (m *market) publish(batch []*schemas.Observation) {
	_, err := pipeline.Observations.Publish(m.Context(), m.p, batch...)
	m.must(err)
}
