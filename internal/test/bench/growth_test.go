package bench

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/usage"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/stages"
)

// BenchmarkGrowth runs jobs at one size and at ten times that. It reports the processor time of pricetide
// and its engines, and the most memory that they added. Run it with -benchtime 1x.
func BenchmarkGrowth(b *testing.B) {
	path := build(b).path
	for _, c := range []struct {
		unit    string
		size    int
		prepare func(pricetide program, size int) (job func())
	}{
		{"backlog", 100_000, backlog},
		{"stores", 2_000, manyStores},
		{"watches-of-item", 20_000, crowdedItem},
		{"watches-of-user", 1_000, longList},
		{"import-rows", 50_000, largeImport},
	} {
		for _, size := range []int{c.size, 10 * c.size} {
			b.Run(fmt.Sprintf("%s=%d", c.unit, size), func(b *testing.B) { measure(b, c.prepare(program{b, path}, size)) })
		}
	}
}

func measure(b *testing.B, job func()) {
	debug.FreeOSMemory()
	before := usage.OfTree(os.Getpid())
	peak := before.ResidentBytes
	stop := enginetest.Run(b, func(ctx context.Context) error {
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			peak = max(peak, usage.OfTree(os.Getpid()).ResidentBytes)
		}
		return nil
	})
	b.ResetTimer()
	job()
	b.StopTimer()
	stop()
	b.ReportMetric(usage.OfTree(os.Getpid()).CPUSeconds-before.CPUSeconds, "cpu-s")
	b.ReportMetric(float64(peak-before.ResidentBytes)/1e6, "added-MB")
}

func (m *market) drain() {
	m.runStages()
	m.awaitDrained()
}

func backlog(pricetide program, observations int) func() {
	const items = 25_000
	m := newMarket(pricetide, items, 20)
	m.open()
	m.observeAll(observations/items, 0.05)
	return m.drain
}

func manyStores(pricetide program, stores int) func() {
	m := newMarket(pricetide, 5*stores, stores)
	m.observeAll(3, 0.05)
	return m.drain
}

func crowdedItem(pricetide program, watches int) func() {
	m := newMarket(pricetide, 1, 1)
	m.addWatches(watches)
	m.open()
	m.prices[0] -= usualPrice / 10
	m.observeAll(2, 0)
	return func() {
		m.runStages()
		m.consume(pipeline.Alerts.Name(), watches/2, func([]byte, []byte) {})
	}
}

// longList imports a user's watches, and exports them.
func longList(pricetide program, watches int) func() {
	m := newMarket(pricetide, 0, 1)
	m.serve(stages.Index)
	var list strings.Builder
	for n := range watches {
		fmt.Fprintf(&list, "https://shop%d.example/products/%d\n", n%20, n)
	}
	return func() {
		var exported bytes.Buffer
		m.must(m.call(m.token, http.MethodPost, m.api+"/v1/watches/import", list.String(), io.Discard))
		m.must(m.call(m.token, http.MethodGet, m.api+"/v1/watches/export", "", &exported))
		if rows := strings.Count(exported.String(), "\n") - 1; rows != watches {
			m.Fatalf("%d watches were exported, not %d", rows, watches)
		}
		m.await(pipeline.Watches.Name(), pipeline.Watches.Await, "index")
	}
}

func largeImport(pricetide program, rows int) func() {
	const days = 25
	m := newMarket(pricetide, 0, 1)
	table := bytes.NewBufferString("observed_at,store,sku,title,price,currency\n")
	for n := range rows {
		fmt.Fprintf(table, "2024-03-%02d,shop.example,%d,Kettle,%d.99,EUR\n", 1+n%days, n/days, 20+m.random.IntN(20))
	}
	file := filepath.Join(m.TempDir(), "prices.csv")
	m.must(os.WriteFile(file, table.Bytes(), 0o600))
	return func() {
		m.runStages()
		if out, err := exec.CommandContext(m.Context(), pricetide.path, "import", file, "--data", m.data).CombinedOutput(); err != nil {
			m.Fatalf("%v\n%s", err, out)
		}
	}
}
