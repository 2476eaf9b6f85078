package e2e

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/enginetest/cluster"
	"github.com/pricetide/pricetide/internal/test/enginetest/fakeclock"
)

// hasty lets a whole story play out in seconds.
const hasty = `
fetch:   {allow_private: true, rate: 200}
polling: {start: 300ms, floor: 300ms, ceiling: 300ms, lease: 5s}
guard:   {confirm_after: 1s}
notify:  {digest_wait: 0, min_gap: 0, debounce: 0, daily_cap: 0}
`

// longestWait is how long a price may have to last under hasty: three times confirm_after.
const longestWait = 3 * time.Second

// binary is the program under test.
var binary string

func TestMain(m *testing.M) { enginetest.Main(suite{m}) }

// suite prepares what the tests share.
type suite struct{ *testing.M }

func (s suite) Run() int {
	_ = flag.Set("test.parallel", "2") // A test is a whole stack. The command line may ask for more.
	flag.StringVar(&binary, "binary", "", "test the program at this absolute `path` instead of building it")
	flag.Parse()
	dir, err := os.MkdirTemp("", "pricetide-e2e-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if binary == "" {
		binary = build(dir)
	}
	if *onCluster {
		if apacheKafka, err = cluster.Kafka(context.Background(), dir, 1); err != nil {
			panic(err)
		}
		defer apacheKafka.Close()
	}
	return s.M.Run()
}

func build(dir string) string {
	program := filepath.Join(dir, "pricetide")
	out, err := exec.CommandContext(context.Background(), "go", "build", "-o", program, "../../../cmd/pricetide").CombinedOutput()
	if err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	return program
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits for get to give want.
func eventually[V any](t *testing.T, what string, want V, get func() V) {
	t.Helper()
	enginetest.Eventually(t, func() error {
		if diff := cmp.Diff(want, get()); diff != "" {
			return fmt.Errorf("%s (-want +got):\n%s", what, diff)
		}
		return nil
	})
}

// transcript is what a process has printed so far.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *transcript) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *transcript) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// stack is pricetide on a folder and servers of its own.
type stack struct {
	deployment
	t                             *testing.T
	binary, data, config, address string
	log                           transcript
	// clock is the wall clock of every process of the stack. Nil is the real one.
	clock *fakeclock.Clock
}

// deployment is a way to run a stack.
type deployment interface {
	start()
	// crash sends SIGKILL to whatever start started.
	crash()
	// loseRedis may be called after a crash.
	loseRedis()
}

func newStack(t *testing.T, config string) *stack {
	t.Helper()
	file := filepath.Join(t.TempDir(), "config.yaml")
	must(t, os.WriteFile(file, []byte(config), 0o600))
	s := &stack{t: t, binary: binary, data: t.TempDir(), config: file, address: freeAddress(t)}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the stack printed:\n%s", s.log.String())
			s.showEngineLogs()
		}
	})
	return s
}

// showEngineLogs prints the last words of each embedded engine, which are all that is left of a crash.
func (s *stack) showEngineLogs() {
	const most = 2000
	paths, _ := filepath.Glob(filepath.Join(s.data, "*", "output.log*")) // The pattern is valid.
	for _, path := range paths {
		if text, err := os.ReadFile(path); err == nil {
			s.t.Logf("%s ends with:\n%s", path, text[max(0, len(text)-most):])
		}
	}
}

func startStack(t *testing.T, config string, flags ...string) *stack {
	t.Helper()
	s := newStack(t, config)
	if *onCluster {
		s.deployment = newClustered(s)
	} else {
		s.deployment = &embedded{stack: s, flags: flags}
	}
	s.start()
	return s
}

func freeAddress(t *testing.T) string {
	t.Helper()
	ports, err := engine.FreePorts(1)
	must(t, err)
	return fmt.Sprint("127.0.0.1:", ports[0])
}

// background starts a command that serves, and waits until it is ready.
func (s *stack) background(address string, args ...string) *exec.Cmd {
	s.t.Helper()
	command := s.launch(address, args...)
	s.awaitReady(address)
	return command
}

// launch starts a command that must end cleanly when the test does.
func (s *stack) launch(address string, args ...string) *exec.Cmd {
	s.t.Helper()
	command := s.command(append(args, "--listen", address)...)
	command.Stdout, command.Stderr = &s.log, &s.log
	command.Cancel = func() error { return nil } // The clean-ups stop processes in order.
	must(s.t, command.Start())
	s.t.Cleanup(func() {
		if command.ProcessState == nil {
			_ = command.Process.Signal(syscall.SIGTERM)
			if _ = command.Wait(); !command.ProcessState.Success() {
				s.t.Errorf("pricetide %s ended with %v", args[0], command.ProcessState)
			}
		}
	})
	return command
}

func (s *stack) awaitReady(address string) {
	s.t.Helper()
	enginetest.Eventually(s.t, func() error {
		request, _ := http.NewRequestWithContext(s.t.Context(), http.MethodGet, "http://"+address+"/readyz", nil)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return errors.New(response.Status)
		}
		return nil
	})
}

func (s *stack) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(s.t.Context(), s.binary, append(args, "--data", s.data)...)
	if s.clock != nil {
		command.Env = append(os.Environ(), s.clock.Env()...)
	}
	return command
}

// now gives the time on the stack's clock.
func (s *stack) now() time.Time {
	if s.clock == nil {
		return time.Now()
	}
	return s.clock.Now()
}

// run gives the standard output of a command that must succeed.
func (s *stack) run(args ...string) string {
	s.t.Helper()
	var stderr bytes.Buffer
	command := s.command(args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		s.t.Fatalf("pricetide %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func (s *stack) sql(query string) [][]string {
	s.t.Helper()
	rows, err := csv.NewReader(strings.NewReader(s.run("sql", query, "--format", "CSV"))).ReadAll()
	must(s.t, err)
	return rows
}

// column gives the first value of each row.
func (s *stack) column(query string) []string {
	s.t.Helper()
	var values []string
	for _, row := range s.sql(query) {
		values = append(values, row[0])
	}
	return values
}

func (s *stack) awaitColumn(query string, want ...string) {
	s.t.Helper()
	eventually(s.t, query, want, func() []string { return s.column(query) })
}
