package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

func wantRepair(t *testing.T, engines *engine.Engines, want string) engine.Repair {
	t.Helper()
	repairs := engines.TakeRepairs()
	if len(repairs) != 1 || !strings.Contains(repairs[0].What, want) {
		t.Fatalf("got the repairs %v, want one with %q", repairs, want)
	}
	return repairs[0]
}

func redisOf(t *testing.T, engines *engine.Engines) redis.UniversalClient {
	t.Helper()
	client, err := connect.Redis(engines.Config.Redis)
	must(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func glob(t *testing.T, parts ...string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(parts...))
	must(t, err)
	return paths
}

func appendZeros(path string, count int) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, count))
	return errors.Join(err, file.Close())
}

func zeroFill(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, make([]byte, info.Size()), 0o600)
}

func TestDamagedRedisStarts(t *testing.T) {
	t.Parallel()
	const log = "redis/appendonlydir/"
	zeroTail := func(path string) error { return appendZeros(path, 4096) }
	for name, test := range map[string]struct {
		file     string
		damage   func(path string) error
		repair   string
		survives bool
	}{
		"zeros after the log": {log + "*.incr.aof", zeroTail, "last 4096 bytes", true},
		"zeroed log":          {log + "*.incr.aof", zeroFill, "were cut off", false},
		"missing log":         {log + "*.incr.aof", os.Remove, "beyond repair", false},
		"zeroed snapshot":     {log + "*.base.rdb", zeroFill, "beyond repair", false},
		"torn snapshot":       {log + "*.base.rdb", func(path string) error { return os.Truncate(path, 30) }, "beyond repair", false},
		"zeroed manifest":     {log + "*.manifest", zeroFill, "beyond repair", false},
		"missing manifest":    {log + "*.manifest", os.Remove, "lost its manifest", false},
		"zeroed identity":     {"engines.json", zeroFill, "new ports and passwords", true},
	} {
		t.Run(name, func(t *testing.T) {
			opts := options(t, engine.Redis)
			first := start(t, opts)
			must(t, redisOf(t, first).Set(t.Context(), "mark", "kept", 0).Err())
			must(t, first.Close())
			must(t, test.damage(glob(t, opts.Dir, test.file)[0]))

			second := start(t, opts)
			if repair := wantRepair(t, second, test.repair); len(glob(t, repair.Copy, "*")) == 0 {
				t.Errorf("there is no copy in %q", repair.Copy)
			}
			if survived := redisOf(t, second).Get(t.Context(), "mark").Val() == "kept"; survived != test.survives {
				t.Errorf("the key survived: %t", survived)
			}
		})
	}
}

func TestOnlyTheLatestCopiesAreKept(t *testing.T) {
	t.Parallel()
	opts := options(t, engine.Redis)
	engines := start(t, opts)
	var last engine.Repair
	for range 5 {
		must(t, appendZeros(glob(t, opts.Dir, "redis/appendonlydir/*.incr.aof")[0], 512))
		awaitReplacement(t, engines, engine.Redis, syscall.SIGKILL)
		last = wantRepair(t, engines, "last 512 bytes")
	}
	if copies := glob(t, opts.Dir, "damaged/*"); len(copies) != 3 || copies[2] != last.Copy {
		t.Errorf("got the copies %v, want three that end with %s", copies, last.Copy)
	}
}

func TestClickHouseWithAnUnreadableTableStarts(t *testing.T) {
	t.Parallel()
	opts := options(t, engine.ClickHouse)
	first := start(t, opts)
	const create = "CREATE TABLE marks (mark String) ENGINE = MergeTree ORDER BY mark"
	execute(t, openSQL(t, connect.ClickHouse, first.Config.ClickHouse), create)
	must(t, first.Close())
	must(t, zeroFill(glob(t, opts.Dir, "clickhouse/data/metadata/pricetide/marks.sql")[0]))

	second := start(t, opts)
	wantRepair(t, second, "beyond repair")
	execute(t, openSQL(t, connect.ClickHouse, second.Config.ClickHouse), create)
}

func TestLogsAreTrimmedWhileAnEngineRuns(t *testing.T) {
	t.Parallel()
	opts := options(t, engine.Redis)
	opts.SilenceLimit = 4 * time.Second
	client := redisOf(t, start(t, opts))
	must(t, client.Set(t.Context(), "mark", "a secret", 0).Err())
	must(t, client.Del(t.Context(), "mark").Err())
	output := filepath.Join(opts.Dir, "redis", "output.log")
	must(t, appendZeros(output, 5<<20))

	enginetest.Eventually(t, func() error {
		if info, err := os.Stat(output); err != nil || info.Size() > 1<<20 {
			return errors.Join(errors.New("the output is still large"), err)
		}
		// The first round of upkeep has set the time of the last rewrite by now, or is about to.
		_, err := os.Stat(filepath.Join(opts.Dir, "redis", "rewritten.json"))
		return err
	})
	must(t, os.WriteFile(filepath.Join(opts.Dir, "redis", "rewritten.json"), []byte(`"2020-01-01T00:00:00Z"`), 0o600))
	enginetest.Eventually(t, func() error {
		for _, path := range glob(t, opts.Dir, "redis/appendonlydir/*") {
			if text, _ := os.ReadFile(path); bytes.Contains(text, []byte("a secret")) {
				return fmt.Errorf("%s still holds what was deleted", path)
			}
		}
		return nil
	})
}
