package enginetest_test

import (
	"testing"

	chgo "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/pricetide/pricetide/internal/test/enginetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

func TestEachRedisIsEmpty(t *testing.T) {
	for range 2 {
		if fresh, err := enginetest.Redis(t).SetNX(t.Context(), "pt:key", 1, 0).Result(); !fresh {
			t.Fatalf("the key was not new: %v", err)
		}
	}
}

func TestEachDatabaseIsEmpty(t *testing.T) {
	for range 2 {
		db := chgo.OpenDB(enginetest.ClickHouse(t))
		t.Cleanup(func() { _ = db.Close() })
		if _, err := db.ExecContext(t.Context(), "CREATE TABLE prices (n Int64) ENGINE = MergeTree ORDER BY n"); err != nil {
			t.Fatal(err)
		}
	}
}
