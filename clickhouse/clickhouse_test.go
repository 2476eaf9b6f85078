package clickhouse_test

import (
	"net"
	"os"
	"regexp"
	"testing"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"golang.org/x/sync/errgroup"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/internal/enginetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

func open(t *testing.T, opts *chgo.Options) *clickhouse.DB {
	t.Helper()
	db, err := clickhouse.Open(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestSeveralProcessesMigrateAMissingDatabase(t *testing.T) {
	opts := enginetest.ClickHouse(t)
	opts.Auth.Database += "_missing"
	for range 2 {
		var group errgroup.Group
		for range 4 {
			db := open(t, opts)
			group.Go(func() error { return db.Migrate(t.Context()) })
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
	}
	if days, err := open(t, opts).Days(t.Context(), clickhouse.HistoryQuery{ItemID: 1}); err != nil || len(days) != 0 {
		t.Errorf("got %v and %v, want no days", days, err)
	}
}

func TestOpenNeedsNoServer(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	if err := open(t, &chgo.Options{Addr: []string{listener.Addr().String()}}).Ping(t.Context()); err == nil {
		t.Error("a closed port answered")
	}
}

func TestDocumentedQueriesRun(t *testing.T) {
	opts := enginetest.ClickHouse(t)
	if err := open(t, opts).Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}
	pool := chgo.OpenDB(opts)
	defer pool.Close()
	page, err := os.ReadFile("../docs/sql.md")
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
