package clickhouse_test

import (
	"os"
	"regexp"
	"testing"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"golang.org/x/sync/errgroup"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

func TestSeveralProcessesMigrateAMissingDatabase(t *testing.T) {
	opts := enginetest.ClickHouse(t)
	opts.Auth.Database += "_missing"
	for range 2 {
		var group errgroup.Group
		for range 4 {
			group.Go(func() error { return clickhouse.Migrate(t.Context(), opts) })
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
	}
	pool := chgo.OpenDB(opts)
	defer pool.Close()
	if _, err := pool.ExecContext(t.Context(), "SELECT * FROM daily_prices"); err != nil {
		t.Error(err)
	}
}

func TestDocumentedQueriesRun(t *testing.T) {
	opts := enginetest.ClickHouse(t)
	if err := clickhouse.Migrate(t.Context(), opts); err != nil {
		t.Fatal(err)
	}
	pool := chgo.OpenDB(opts)
	defer pool.Close()
	page, err := os.ReadFile("../docs/reference/sql.md")
	examples := regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(examples) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, example := range examples {
		if _, err := pool.ExecContext(t.Context(), example[1]); err != nil {
			t.Errorf("%s%v", example[1], err)
		}
	}
}
