package e2e

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/test/corpus"
	"github.com/pricetide/pricetide/internal/test/corpus/pages"
	"github.com/pricetide/pricetide/schemas"
)

func TestRealPagesReachClickHouse(t *testing.T) {
	t.Parallel()
	all := pages.Load(t)
	s := startStack(t, "fetch: {allow_private: true, rate: 50}")
	mux := http.NewServeMux()
	url, shopper := serve(t, mux), s.addUser("shopper")
	items := map[string]string{}
	for _, page := range all {
		mux.HandleFunc("/"+page.ID, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", pages.ContentType)
			_, _ = w.Write(page.HTML)
		})
		items[page.ID] = shopper.watch(url+"/"+page.ID, "")
	}
	s.awaitColumn("SELECT uniqExact(item_id) FROM checks", strconv.Itoa(len(all)))
	s.awaitColumn("SELECT count() FROM checks WHERE status = 'priced' AND item_id NOT IN (SELECT item_id FROM price_changes)", "0")

	prices := map[string]string{}
	for _, row := range s.sql("SELECT item_id, price FROM price_changes") {
		prices[row[0]] = row[1]
	}
	var score pages.Score
	for _, page := range all {
		score.Add(page, prices[items[page.ID]])
	}
	t.Log(score)
	if extruct := 0.640; score.F1() < extruct {
		t.Errorf("F1 = %.3f, want at least the %.3f of markup alone", score.F1(), extruct)
	}
}

func TestImportRealSeries(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(corpus.Dir(t), "series")
	s := startStack(t, "")
	files := map[string]string{"ILS": filepath.Join(dir, "products-israel.csv.gz"), "EUR": filepath.Join(dir, "products-austria.csv.gz")}

	for range 2 {
		for currency, want := range map[string]string{"ILS": "68519", "EUR": "13891"} {
			command, began := s.command("import", files[currency]), time.Now()
			if out, err := command.CombinedOutput(); err != nil {
				t.Fatalf("import: %v\n%s", err, out)
			}
			t.Logf("%s took %v and %d MB", filepath.Base(files[currency]), time.Since(began).Round(time.Millisecond), peakMegabytes(command.ProcessState))
			if got := s.column("SELECT count() FROM price_changes WHERE currency = '" + currency + "'")[0]; got != want {
				t.Errorf("%s has %s changes, want %s", files[currency], got, want)
			}
		}
	}

	for currency, file := range files {
		want := dailyPrices(t, file)
		got := strings.Split(s.run("sql", "--format", "TSV", `
			SELECT store, sku, day, toInt64(open * 100), toInt64(low * 100), toInt64(high * 100), toInt64(close * 100)
			FROM daily_prices WHERE currency = '`+currency+`' ORDER BY store, sku, day`), "\n")
		if len(got) != len(want) {
			t.Fatalf("%s has %d days, want %d", file, len(got), len(want))
		}
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("%s: day %q, want %q", file, got[i], want[i])
			}
		}
	}
}

func peakMegabytes(process *os.ProcessState) int64 {
	usage, _ := process.SysUsage().(*syscall.Rusage)
	if runtime.GOOS == "darwin" {
		return usage.Maxrss >> 20
	}
	return usage.Maxrss >> 10
}

// dailyPrices walks each item's calendar. The series have at most one reading a day, at midnight.
func dailyPrices(t *testing.T, file string) []string {
	t.Helper()
	items := map[string]map[string]int64{}
	for _, row := range readSeries(t, file) {
		price, err := schemas.ParseMoney(row[4], row[5])
		must(t, err)
		key := row[1] + "\t" + row[2]
		if items[key] == nil {
			items[key] = map[string]int64{}
		}
		items[key][row[0][:len(time.DateOnly)]] = price.GetMinor()
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(items)) {
		dates := slices.Sorted(maps.Keys(items[key]))
		day, err := time.Parse(time.DateOnly, dates[0])
		must(t, err)
		for price := items[key][dates[0]]; day.Format(time.DateOnly) <= dates[len(dates)-1]; day = day.AddDate(0, 0, 1) {
			carried := price
			if read, ok := items[key][day.Format(time.DateOnly)]; ok {
				price = read
			}
			lines = append(lines, fmt.Sprintf("%s\t%s\t%d\t%d\t%d\t%d", key, day.Format(time.DateOnly), carried, min(carried, price), max(carried, price), price))
		}
	}
	return lines
}

func readSeries(t *testing.T, path string) [][]string {
	t.Helper()
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	text, err := gzip.NewReader(file)
	must(t, err)
	rows, err := csv.NewReader(text).ReadAll()
	must(t, err)
	return rows[1:]
}
