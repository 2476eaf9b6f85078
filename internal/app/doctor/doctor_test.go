package doctor

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect fails unless a finding has the status and all of the words.
func expect(t *testing.T, report Report, status Status, words ...string) {
	t.Helper()
	for _, finding := range report {
		matches := finding.Status == status
		for _, word := range words {
			matches = matches && strings.Contains(Report{finding}.String(), word)
		}
		if matches {
			return
		}
	}
	t.Errorf("found no %s with %q in:\n%s", status, words, report)
}

func expectNoFault(t *testing.T, report Report) {
	t.Helper()
	if len(report) == 0 || report.Faults() > 0 {
		t.Errorf("want findings without a fault, got:\n%s", report)
	}
}

// silentServer gives the address of a port that takes connections and never answers.
func silentServer(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

func TestServersThatNeverAnswerAreAllReported(t *testing.T) {
	t.Parallel()
	address := silentServer(t)
	cfg := config.Default()
	cfg.Redis.Addresses = []string{address}
	cfg.Kafka.Brokers = []string{address}
	cfg.ClickHouse.Addresses = []string{address}
	cfg.Flights.SerpAPI.URL, cfg.Flights.SerpAPI.Keys = "http://"+address, []config.Secret{"first-key", "second-key"}
	host, port, _ := net.SplitHostPort(address)
	cfg.SMTP.Host, cfg.SMTP.From = host, "alerts@example.com"
	cfg.SMTP.Port, _ = strconv.Atoi(port)

	report := Examine(t.Context(), Options{Config: cfg, Dir: t.TempDir(), Timeout: time.Second})
	for _, name := range []string{"Redis", "broker", "ClickHouse", "mail", "key 1", "key 2"} {
		expect(t, report, Fault, name, "->")
	}
	expect(t, report, Skipped, "stages")
	expect(t, report, OK, "a file was written")
}

func TestACheckThatIgnoresItsTimeoutIsGivenUp(t *testing.T) {
	t.Parallel()
	stuck := check{name: "disk", timeout: time.Millisecond, run: func(context.Context) []Finding {
		<-t.Context().Done()
		return nil
	}}
	expect(t, stuck.runWithTimeout(t.Context()), Fault, "disk", "no answer")
}

func TestAStackThatIsNotRunning(t *testing.T) {
	t.Parallel()
	cfg := config.Default()
	cfg.Listen = silentServer(t)
	dir := filepath.Join(t.TempDir(), "data")
	opts := Options{Config: cfg, Dir: dir, Timeout: time.Minute}

	report := Examine(t.Context(), opts)
	expect(t, report, Fault, "is not running", "pricetide up")
	expect(t, report, Warning, "could not listen")
	expect(t, report, Skipped, "ClickHouse", "embedded")
	expect(t, report, OK, "a file was written")
	if left, err := os.ReadDir(filepath.Dir(dir)); err != nil || len(left) > 0 {
		t.Errorf("it left %v (%v)", left, err)
	}

	must(t, os.Mkdir(dir, 0o700))
	file := filepath.Join(dir, "segment")
	must(t, os.WriteFile(file, nil, 0o600))
	must(t, os.Chtimes(file, time.Time{}, time.Now().Add(time.Hour)))
	expect(t, Examine(t.Context(), opts), Fault, "later than this machine's clock", "NTP")

	opts.Dir = file
	expect(t, Examine(t.Context(), opts), Fault, "no file can be written")
}

func TestClocks(t *testing.T) {
	asked := time.Now()
	answered := asked.Add(time.Minute)
	expect(t, Report{judgeClock(asked.Add(45*time.Second), asked, answered)}, OK)
	expect(t, Report{judgeClock(answered.Add(5*time.Minute), asked, answered)}, Fault, "5m0s ahead")
	expect(t, Report{judgeClock(asked.Add(-5*time.Minute), asked, answered)}, Fault, "5m0s behind")
}

func TestDiskSpace(t *testing.T) {
	for free, want := range map[uint64]Status{
		100 * mebibyte: Fault, gibibyte: Warning, 4 * gibibyte: Warning, 6 * gibibyte: OK,
	} {
		expect(t, Report{judgeSpace("the disk", free, 100*gibibyte)}, want)
	}
}

func TestCausesHoldNoSecrets(t *testing.T) {
	cfg := config.Default()
	cfg.Redis.Password, cfg.SMTP.Password = "open", "open sesame&"
	cfg.Flights.Duffel.Keys = []config.Secret{"duffel-key"}
	report := Report{fault("failed", errors.New("open sesame&\n\x1b?p=open+sesame%26 duffel-key open"), "")}
	report.redact(cfg.Secrets())
	if got, want := report[0].Cause, "[secret] ?p=[secret] [secret] [secret]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
