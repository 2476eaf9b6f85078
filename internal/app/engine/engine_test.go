package engine_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

const parentCommand = "parent"

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == parentCommand {
		actAsParent(os.Args[2])
		return
	}
	enginetest.Main(m)
}

// actAsParent runs the engines in a process that a test can kill.
func actAsParent(dir string) {
	engines, err := engine.Start(context.Background(), engine.Options{Dir: dir, Config: config.Default()})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin)
	_ = engines.Close()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func options(t *testing.T, only ...engine.Name) engine.Options {
	return engine.Options{Dir: t.TempDir(), Config: config.Default(), Only: only}
}

func start(t *testing.T, opts engine.Options) *engine.Engines {
	t.Helper()
	engines, err := engine.Start(t.Context(), opts)
	must(t, err)
	t.Cleanup(func() { _ = engines.Close() }) // Some tests close it sooner.
	return engines
}

func startParent(t *testing.T, dir string) *exec.Cmd {
	t.Helper()
	parent := exec.CommandContext(t.Context(), os.Args[0], parentCommand, dir) //nolint:gosec // This test binary.
	_, err := parent.StdinPipe()
	must(t, err)
	output, err := parent.StdoutPipe()
	must(t, err)
	must(t, parent.Start())
	t.Cleanup(func() { _ = parent.Wait() })
	if line, err := bufio.NewReader(output).ReadString('\n'); line != "ready\n" {
		t.Fatalf("the parent said %q (%v)", line, err)
	}
	return parent
}

func TestRestartAfterTheParentIsKilled(t *testing.T) {
	t.Parallel()
	opts := options(t)
	parent := startParent(t, opts.Dir)
	before, err := engine.Find(opts.Dir)
	must(t, err)
	writeEverywhere(t, before)
	must(t, parent.Process.Kill())

	// An orphan would still hold its lock and its port.
	after := start(t, opts).Config
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("ports or passwords changed: %s", diff)
	}
	must(t, readEverywhere(t, after))
}

func TestKilledStackIsNotFound(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	parent := startParent(t, dir)
	cfg, err := engine.Find(dir)
	must(t, err)
	must(t, parent.Process.Kill())
	enginetest.Eventually(t, func() error {
		for _, address := range slices.Concat(cfg.Redis.Addresses, cfg.Kafka.Brokers, cfg.ClickHouse.Addresses) {
			if conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address); err == nil {
				return errors.Join(fmt.Errorf("%s still listens", address), conn.Close())
			}
		}
		return nil
	})
	_, err = engine.Find(dir)
	wantError(t, err, "start it with `pricetide up")
}

func awaitReplacement(t *testing.T, engines *engine.Engines, name engine.Name, signal syscall.Signal) {
	t.Helper()
	old := engines.PID(name)
	must(t, syscall.Kill(old, signal))
	enginetest.Eventually(t, func() error {
		if engines.PID(name) == old {
			return fmt.Errorf("%s was not replaced", name)
		}
		return nil
	})
}

func TestKilledChildrenComeBackWithTheirData(t *testing.T) {
	t.Parallel()
	engines := enginetest.Stack(t)
	writeEverywhere(t, engines.Config)
	for _, name := range []engine.Name{engine.ClickHouse, engine.Broker, engine.Redis} {
		awaitReplacement(t, engines, name, syscall.SIGKILL)
	}
	enginetest.Eventually(t, func() error { return readEverywhere(t, engines.Config) })
}

func TestSilentChildIsReplaced(t *testing.T) {
	t.Parallel()
	for _, name := range []engine.Name{engine.Redis, engine.Broker, engine.ClickHouse} {
		t.Run(string(name), func(t *testing.T) {
			t.Parallel()
			opts := options(t, name)
			opts.SilenceLimit = 2 * time.Second
			awaitReplacement(t, start(t, opts), name, syscall.SIGSTOP)
		})
	}
}

func TestFolderServesOneStackAtATime(t *testing.T) {
	t.Parallel()
	opts := options(t, engine.Redis)
	first := start(t, opts)
	_, err := engine.Start(t.Context(), opts)
	wantError(t, err, "already running in "+opts.Dir)
	_, err = engine.Find(opts.Dir)
	must(t, err)

	must(t, first.Close())
	if _, err := engine.Find(opts.Dir); !errors.Is(err, engine.ErrNotRunning) {
		t.Errorf("after Close, Find gave %v", err)
	}
	if second := start(t, opts); second.Instance != first.Instance || first.Instance == "" {
		t.Errorf("the instance was %q, then %q", first.Instance, second.Instance)
	}
}

func TestTakenPortIsLeft(t *testing.T) {
	t.Parallel()
	opts := options(t, engine.Redis)
	first := start(t, opts)
	must(t, first.Close())
	address := first.Config.Redis.Addresses[0]
	squatter, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
	must(t, err)
	defer squatter.Close()

	second := start(t, opts)
	wantRepair(t, second, "was taken")
	must(t, second.Close())
	must(t, squatter.Close())
	moved, kept := second.Config.Redis.Addresses[0], start(t, opts).Config.Redis.Addresses[0]
	if moved == address || kept != moved {
		t.Errorf("Redis listened on %s, then %s, then %s", address, moved, kept)
	}
}

func TestFailedStartQuotesTheLog(t *testing.T) {
	t.Parallel()
	opts := options(t, engine.Redis)
	// Nothing here is damaged data: Redis just cannot make its folder.
	must(t, os.Mkdir(filepath.Join(opts.Dir, "redis"), 0o700))
	must(t, os.Symlink("nowhere", filepath.Join(opts.Dir, "redis", "appendonlydir")))
	_, err := engine.Start(t.Context(), opts)
	wantError(t, err, "output.log says")
}

func TestNamedServerIsUsedAndFound(t *testing.T) {
	t.Parallel()
	outside := enginetest.Stack(t, engine.Redis).Config.Redis
	opts := options(t, engine.Redis, engine.Broker)
	opts.Config.Redis = outside
	if pid := start(t, opts).PID(engine.Redis); pid != 0 {
		t.Errorf("a second Redis runs as process %d", pid)
	}
	found, err := engine.Find(opts.Dir)
	must(t, err)
	if diff := cmp.Diff(outside, found.Redis); diff != "" {
		t.Error(diff)
	}
	for _, name := range []string{"engines.json", "running.yaml", "broker/broker.json"} {
		if info, err := os.Stat(filepath.Join(opts.Dir, name)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not private: %v, %v", name, info, err)
		}
	}
}

func TestMissingRedisNamesTheInstallCommand(t *testing.T) {
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	_, err := engine.Start(t.Context(), options(t, engine.Redis))
	wantError(t, err, "sudo apt install redis-server")
}
