package engine_test

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

// The engines run in this program. Past its limit on file size, one must get an error and not be killed.
func init() { signal.Ignore(unix.SIGXFSZ) }

func TestClickHouseKeepsItsRowsWhenItsWritesFail(t *testing.T) {
	t.Parallel()
	opts := options(t, engine.ClickHouse)
	opts.SilenceLimit = 10 * time.Second
	engines := start(t, opts)
	db := openSQL(t, connect.ClickHouse, engines.Config.ClickHouse)
	execute(t, db,
		"CREATE TABLE marks (day Date) ENGINE = MergeTree ORDER BY day",
		"SYSTEM STOP MERGES marks", "INSERT INTO marks VALUES (today())", "INSERT INTO marks VALUES (today())")
	enginetest.Eventually(t, func() error {
		kept, err := os.ReadFile(filepath.Join(opts.Dir, "clickhouse", "definitions.json"))
		if !strings.Contains(string(kept), "marks.sql") {
			return errors.Join(errors.New("the table's definition has no copy"), err)
		}
		return nil
	})

	// With no file allowed to grow, every write fails as on a full disk. The engine may be restarted at any point.
	first := engines.PID(engine.ClickHouse)
	must(t, unix.Prlimit(first, unix.RLIMIT_FSIZE, &unix.Rlimit{}, nil))
	for _, statement := range []string{
		"SYSTEM START MERGES marks", "OPTIMIZE TABLE marks FINAL", "ALTER TABLE marks MODIFY TTL day + 10",
		"CREATE TABLE later (day Date) ENGINE = MergeTree ORDER BY day",
	} {
		_, err := db.ExecContext(t.Context(), statement)
		t.Logf("%s: %v", statement, err)
	}

	enginetest.Eventually(t, func() error {
		if engines.PID(engine.ClickHouse) == first {
			return errors.New("the engine was not restarted")
		}
		var rows, oldPartsLifetime int
		const query = `SELECT count(), (SELECT toInt32(value) FROM system.merge_tree_settings
			WHERE name = 'old_parts_lifetime') FROM marks WHERE day > '2000-01-01'`
		err := db.QueryRowContext(t.Context(), query).Scan(&rows, &oldPartsLifetime)
		if err == nil && (rows != 2 || oldPartsLifetime == 0) {
			return fmt.Errorf("%d of 2 rows are left, and merged parts are kept for %d s", rows, oldPartsLifetime)
		}
		return err
	})
}
