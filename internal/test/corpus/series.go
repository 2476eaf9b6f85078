package corpus

import (
	"compress/gzip"
	"encoding/csv"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pricetide/pricetide/schemas"
)

// ProductRow is one row of a product series.
type ProductRow struct {
	At                time.Time
	Store, SKU, Title string
	Price             *schemas.Money
}

// Products reads a series whose columns are observed_at, store, sku, title, price and currency.
func Products(t testing.TB, name string) []ProductRow {
	t.Helper()
	var rows []ProductRow
	for _, cells := range Series(t, name) {
		at, err := time.Parse(time.RFC3339, cells[0])
		must(t, err)
		price, err := schemas.ParseMoney(cells[4], cells[5])
		must(t, err)
		rows = append(rows, ProductRow{At: at, Store: cells[1], SKU: cells[2], Title: cells[3], Price: price})
	}
	return rows
}

// Series returns the cells of a gzipped series, without its header.
func Series(t testing.TB, name string) [][]string {
	t.Helper()
	file, err := os.Open(filepath.Join(Dir(t), "series", name))
	must(t, err)
	defer file.Close()
	text, err := gzip.NewReader(file)
	must(t, err)
	rows, err := csv.NewReader(text).ReadAll()
	must(t, err)
	return rows[1:]
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
