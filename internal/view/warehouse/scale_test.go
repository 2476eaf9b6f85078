package warehouse_test

import (
	"context"
	"database/sql"
	"flag"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	chgo "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/warehouse"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

var scaleChanges = flag.Int("changes", 100_000_000, "how many changes BenchmarkScale stores")

const (
	changesPerItem = 200
	historyDays    = 730
	itemsPerInsert = 10_000
)

// Items have hashed ids, and are numbered from $1. There are $2 of them.
// A fifth are at the largest of 500 stores. Usual prices are log-normal around 40.
const (
	generatedItems = `(
		SELECT number AS n, cityHash64(n) AS item_id,
			concat('store', toString(toUInt32(500 * pow(cityHash64(n, 'store') / 0xFFFFFFFFFFFFFFFF, 4))), '.example') AS store,
			['USD', 'USD', 'EUR', 'GBP'][1 + cityHash64(store) % 4] AS currency,
			exp(3.7 + 1.2 * (arraySum(i -> cityHash64(n, i) / 0xFFFFFFFFFFFFFFFF, [1, 2, 3]) - 1.5) * 2) + 2 AS usual
		FROM numbers($1, $2))`

	insertItems = `
		INSERT INTO internal_items (item_id, store, sku, title, url, price, currency, seen_at_ms, version)
		SELECT item_id, store, hex(n), concat('Product ', hex(item_id)), concat('https://', store, '/p/', hex(n)),
			toInt64(usual) * 10000, currency, toUnixTimestamp64Milli(now64()), 1
		FROM ` + generatedItems

	// Each change falls at a random millisecond of its 3.65 days, and takes a random price from 70% to 110% of the usual.
	// Two in three items have prices that end in .99, and the rest any cents. A third show a list price.
	// One row in twenty was written with others or again, and so has a version, which grows with time as an offset does.
	insertReadings = `
		INSERT INTO internal_readings (item_id, observed_at, price, currency, stock, list_price, source, is_change, previous_price, version)
		WITH
			(k -> usual * (0.7 + cityHash64(n, k, 'price') % 4000 / 10000)) AS wanted,
			(k -> 100 * toInt64(if(n % 3 = 0, round(wanted(k) * 100), ceil(wanted(k)) * 100 - 1))) AS priced,
			toInt64($3 * 86400000 / $4) AS slot,
			change * slot + toInt64(cityHash64(n, change, 'time') % slot) AS elapsed
		SELECT item_id, fromUnixTimestamp64Milli(toInt64($5 + elapsed), 'UTC'), priced(change), currency,
			if(cityHash64(n, change, 'stock') % 20 = 0, 2, 1), if(n % 3 = 1, toInt64(ceil(usual * 1.2)) * 10000 - 100, 0), 1, true,
			if(change = 0, 0, priced(toUInt16(change - 1))), if(cityHash64(n, change, 'version') % 20 = 0, bitShiftLeft(toUInt64(1), 48) + intDiv(elapsed, 1000), 0)
		FROM ` + generatedItems + ` AS items ARRAY JOIN CAST(range($4) AS Array(UInt16)) AS change`

	// Every item has a row for every day. Its price holds for four days at a time.
	insertDays = `
		INSERT INTO internal_days (item_id, day, currency, open, low, high, close, version)
		WITH (d -> toInt64(ceil(usual * (0.7 + cityHash64(n, intDiv(d, 4)) % 4000 / 10000))) * 10000 - 100) AS priced
		SELECT item_id, toDate(intDiv($5, 1000), 'UTC') + i, currency,
			priced(i) AS opening, least(opening, closing), greatest(opening, closing), priced(toUInt16(i + 1)) AS closing, i
		FROM ` + generatedItems + ` AS items ARRAY JOIN CAST(range($3) AS Array(UInt16)) AS i`
)

// BenchmarkScale measures queries and disk use with two years of generated history:
//
//	go test ./internal/view/warehouse -run '^$' -bench Scale -benchtime 50x -timeout 0 -changes 100000000
func BenchmarkScale(b *testing.B) {
	opts := enginetest.ClickHouse(b)
	opts.ReadTimeout = time.Hour
	db, err := warehouse.Open(opts)
	check(b, err)
	defer db.Close()
	check(b, clickhouse.Migrate(b.Context(), opts))
	pool := chgo.OpenDB(opts)
	defer pool.Close()

	now, items := time.Now(), *scaleChanges/changesPerItem
	start := now.AddDate(0, 0, -historyDays)
	grow := func(from, to int) {
		for first := from; first < to; first += itemsPerInsert {
			for _, insert := range []string{insertItems, insertReadings, insertDays} {
				_, err := pool.ExecContext(b.Context(), insert, first, min(itemsPerInsert, to-first), historyDays, changesPerItem, start.UnixMilli())
				check(b, err)
			}
		}
		awaitMerges(b, pool)
	}
	var id uint64
	check(b, pool.QueryRowContext(b.Context(), "SELECT cityHash64(toUInt64(0))").Scan(&id))
	query := warehouse.HistoryQuery{ItemID: id, From: start, To: now}
	charts := func(size string) {
		timeQuery(b, "chart/"+size, historyDays, func(ctx context.Context) (int, error) {
			days, err := db.Days(ctx, query)
			return len(days), err
		})
		timeQuery(b, "every_change/"+size, changesPerItem, func(ctx context.Context) (int, error) {
			changes, err := db.Changes(ctx, query)
			return len(changes), err
		})
	}
	grow(0, items/10)
	charts("tenth")
	grow(items/10, items)
	charts("full")

	timeQuery(b, "biggest_drops", 20, func(ctx context.Context) (int, error) {
		drops, err := db.BiggestDrops(ctx, warehouse.Scope{From: now.Add(-24 * time.Hour), To: now, Stores: []string{"store0.example"}}, 20)
		return len(drops), err
	})
	b.Run("disk", func(b *testing.B) { reportDisk(b, pool) })
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// awaitMerges lets ClickHouse finish the merges that it chooses to make. None is forced.
func awaitMerges(b *testing.B, pool *sql.DB) {
	for quiet := 0; quiet < 3; time.Sleep(time.Second) {
		var merges uint64
		check(b, pool.QueryRowContext(b.Context(), "SELECT count() FROM system.merges").Scan(&merges))
		if quiet++; merges > 0 {
			quiet = 0
		}
	}
}

func timeQuery(b *testing.B, name string, wantRows int, run func(context.Context) (rows int, err error)) {
	b.Run(name, func(b *testing.B) {
		var took []time.Duration
		var read atomic.Uint64
		ctx := chgo.Context(b.Context(), chgo.WithProgress(func(p *chgo.Progress) { read.Add(p.Rows) }))
		for b.Loop() {
			began := time.Now()
			if rows, err := run(ctx); err != nil || rows != wantRows {
				b.Fatalf("got %d rows and %v, want %d rows", rows, err, wantRows)
			}
			took = append(took, time.Since(began))
		}
		slices.Sort(took)
		b.ReportMetric(float64(read.Load())/float64(len(took)), "rows-read")
		b.ReportMetric(took[len(took)/2].Seconds()*1000, "median-ms")
		b.ReportMetric(took[len(took)-1].Seconds()*1000, "max-ms")
	})
}

// reportDisk gives the bytes of each table for one change, and logs those of each column of the changes.
func reportDisk(b *testing.B, pool *sql.DB) {
	for _, table := range []string{"readings", "recent_readings", "days", "items"} {
		var bytes float64
		check(b, pool.QueryRowContext(b.Context(),
			"SELECT sum(bytes_on_disk) / ? FROM system.parts WHERE active AND database = currentDatabase() AND table = ?",
			*scaleChanges, "internal_"+table).Scan(&bytes))
		b.ReportMetric(bytes, table+"-B/change")
	}
	var columns string
	check(b, pool.QueryRowContext(b.Context(), `
		SELECT toString(groupArray((name, round(data_compressed_bytes / ?, 2)))) FROM system.columns
		WHERE database = currentDatabase() AND table = 'internal_readings' AND data_compressed_bytes > 0`, *scaleChanges).Scan(&columns))
	b.Log(columns)
	b.ReportMetric(0, "ns/op")
}
