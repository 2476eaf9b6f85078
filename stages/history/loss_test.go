package history

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// damageable is a fixture whose ClickHouse is its own, with the stage running and an admin to tell.
type damageable struct {
	*fixture
	p       *pipeline.Pipeline
	engines *engine.Engines
	data    string
}

func newDamageable(t *testing.T) *damageable {
	t.Parallel()
	dir := t.TempDir()
	engines, err := engine.Start(t.Context(), engine.Options{Dir: dir, Config: config.Default(), Only: []engine.Name{engine.ClickHouse}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engines.Close() })
	opts, err := connect.ClickHouse(engines.Config.ClickHouse)
	if err != nil {
		t.Fatal(err)
	}
	d := &damageable{fixture: fixtureOn(t, opts), engines: engines, data: filepath.Join(dir, "clickhouse", "data")}
	d.p = d.start()
	_, _, err = catalog.NewWriter(d.p).AddUser(t.Context(), "root", true)
	d.must(err)
	return d
}

// crash changes the server's files while it stands still, kills it, and waits for the next.
func (d *damageable) crash(damage func()) {
	pid := d.engines.PID(engine.ClickHouse)
	d.must(syscall.Kill(pid, syscall.SIGSTOP))
	damage()
	d.must(syscall.Kill(pid, syscall.SIGKILL))
	enginetest.Eventually(d.TB, func() error {
		if d.engines.PID(engine.ClickHouse) == pid {
			return fmt.Errorf("process %d was not replaced", pid)
		}
		return d.pool.PingContext(d.Context())
	})
}

func (d *damageable) partFiles(table, name string) []string {
	paths, err := filepath.Glob(filepath.Join(d.data, "data", "pricetide", table, "2*", name))
	d.must(err)
	if len(paths) == 0 {
		d.Fatalf("%s has no %s", table, name)
	}
	return paths
}

func (d *damageable) awaitNotice(want string) {
	d.Helper()
	enginetest.Eventually(d.TB, func() error {
		var details []string
		d.must(pipeline.Alerts.Replay(d.Context(), d.p, pipeline.AtEnd(), func(records []pipeline.Record[*schemas.Alert]) error {
			for _, record := range records {
				details = append(details, record.Event.GetDetail())
			}
			return nil
		}))
		if !slices.ContainsFunc(details, func(detail string) bool { return strings.Contains(detail, want) }) {
			return fmt.Errorf("got the notices %q, want one with %q", details, want)
		}
		return nil
	})
}

func (d *damageable) expectBothDays() {
	d.Helper()
	d.eventually(changesQuery, "1 19.99 null", "2 15 19.99")
	d.eventually("SELECT toDayOfMonth(day), close FROM daily_prices WHERE day < '2024-03-03' ORDER BY day", "1 19.99", "2 15")
}

func TestAnOlderClickHouseIsBroughtUpToDateWhileIdle(t *testing.T) {
	d := newDamageable(t)
	d.publish(d.p, imported(march(1), 1999))
	older := filepath.Join(t.TempDir(), "data")
	d.crash(func() { d.must(os.CopyFS(older, os.DirFS(d.data))) })
	d.publish(d.p, imported(march(2), 1500))

	d.crash(func() {
		d.must(os.Rename(d.data, d.data+".newer"))
		d.must(os.Rename(older, d.data))
	})
	d.awaitNotice("The topics still hold all those prices")
	d.expectBothDays()
}

func TestBrokenPartsAreWrittenAgain(t *testing.T) {
	d := newDamageable(t)
	d.publish(d.p, imported(march(1), 1999), imported(march(2), 1500))
	d.crash(func() {
		for _, path := range d.partFiles("internal_days", "data.bin") {
			d.must(os.Truncate(path, 3))
		}
	})
	d.awaitNotice("broken or missing files")
	d.expectBothDays()
}

func TestACorruptPartDoesNotStopHistory(t *testing.T) {
	d := newDamageable(t)
	d.publish(d.p, imported(march(2), 1500))
	for _, path := range d.partFiles("internal_readings", "data.bin") {
		info, err := os.Stat(path)
		d.must(err)
		d.must(os.WriteFile(path, make([]byte, info.Size()), 0o600))
	}
	d.publish(d.p, imported(march(1), 1999))
	d.awaitNotice("broken or missing files")
	d.expectBothDays()
}

func TestAMissingTableIsMadeAndFilledAgain(t *testing.T) {
	f := newFixture(t)
	p := f.start()
	f.publish(p, imported(march(1), 1999))
	f.exec("DROP TABLE internal_readings SYNC")
	enginetest.Eventually(t, func() error {
		var price string
		return f.pool.QueryRowContext(t.Context(), "SELECT toString(price) FROM price_changes").Scan(&price)
	})
}

func TestALaterEditWinsInWatchDemandAfterTheLogLostItsTail(t *testing.T) {
	f := newFixture(t)
	p := enginetest.Pipeline(t)
	sink := watchWriter{p: p, db: f.db}
	record := func(ctx context.Context, offset int64, paused bool) {
		watch := &schemas.Watch{Id: 1, UserId: 1, Item: kettle, Paused: paused}
		f.must(sink.write(ctx, []pipeline.Record[*schemas.Watch]{{Event: watch, Position: pipeline.Position{Offset: offset}}}))
	}
	record(t.Context(), 9, false)
	destination := bookmarks{p: p, db: f.db, topic: pipeline.Watches.Name()}
	f.must(destination.Rewinding(t.Context(), pipeline.Rewind{Truncated: true}))
	record(t.Context(), 2, true)
	f.expect("SELECT paused FROM internal_watches FINAL", "true")
}

func TestATableWithARetentionIsMadeAgain(t *testing.T) {
	f := newFixture(t)
	f.exec("DROP TABLE internal_checks SYNC")
	db, err := clickhouse.Open(f.opts, config.Retention{CheckDays: 7})
	f.must(err)
	defer db.Close()
	f.must(db.Prepare(t.Context()))
	f.must(db.Repair(t.Context(), slog.New(slog.DiscardHandler)))
	f.expect(`SELECT toString(position(engine_full, 'toIntervalDay(8)') > 0) FROM system.tables
		WHERE database = currentDatabase() AND name = 'internal_checks'`, "1")
}
