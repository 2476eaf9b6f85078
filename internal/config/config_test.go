package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/pricetide/pricetide/internal/test/proptest"
)

func loadText(t *testing.T, text string) (Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pricetide.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestFileChangesOnlyWhatItNames(t *testing.T) {
	for text, change := range map[string]func(*Config){
		"":                      func(*Config) {},
		"# nothing\npolling:\n": func(*Config) {},
		"polling: {start: 1s, floor: 1s, ceiling: 2s, lease: 2s}": func(c *Config) {
			c.Polling.Start, c.Polling.Floor, c.Polling.Ceiling, c.Polling.Lease = time.Second, time.Second, 2*time.Second, 2*time.Second
		},
		"polling: {floor: 30d}":     func(c *Config) { c.Polling.Floor = 30 * 24 * time.Hour },
		"polling: {ceiling: 500ms}": func(c *Config) { c.Polling.Ceiling = 500 * time.Millisecond },
		"notify: {digest_wait: 0, min_gap: 0s, debounce: '0', daily_cap: 0}": func(c *Config) {
			c.Notify.DigestWait, c.Notify.MinGap, c.Notify.Debounce, c.Notify.DailyCap = 0, 0, 0, 0
		},
		"fetch: {rate: 0.5, allow_private: true}":              func(c *Config) { c.Fetch.Rate, c.Fetch.AllowPrivate = 0.5, true },
		"match: {big_drop: {eur: 45.50}}":                      func(c *Config) { c.Match.BigDrop = Amounts{"EUR": 45_50} },
		"flights: {order: [duffel]}":                           func(c *Config) { c.Flights.Order = []string{"duffel"} },
		"flights: {order: []}":                                 func(c *Config) { c.Flights.Order = nil },
		"match: {big_drop: {}}":                                func(c *Config) { c.Match.BigDrop = Amounts{} },
		"notify.daily_cap: 010":                                func(c *Config) { c.Notify.DailyCap = 10 },
		"kafka:\n  brokers: [a:1, b:2]":                        func(c *Config) { c.Kafka.Brokers = []string{"a:1", "b:2"} },
		"redis: {addresses: 'a:1', password: 0123}":            func(c *Config) { c.Redis.Addresses, c.Redis.Password = []string{"a:1"}, "0123" },
		"kafka: {sasl: {mechanism: SCRAM-SHA-512}}":            func(c *Config) { c.Kafka.SASL.Mechanism = "scram-sha-512" },
		"kafka: {tls: &on {enabled: true}}\nredis: {tls: *on}": func(c *Config) { c.Kafka.TLS.Enabled, c.Redis.TLS.Enabled = true, true },
	} {
		want := Default()
		change(&want)
		got, err := loadText(t, text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: error %v, difference %s", text, err, diff)
		}
	}
}

func TestBadFileNamesKeyAndFix(t *testing.T) {
	for text, want := range map[string]string{
		"fetch:\n  raet: 5":                        `line 2: unknown key "fetch.raet": the nearest valid key is fetch.rate`,
		"poling: {start: 1s}":                      "the nearest valid key is polling",
		"daily_cap: 3":                             "the nearest valid key is notify.daily_cap",
		"fetch: {rate: 1}\nfetch: {rate: 2}":       "line 2: fetch is already set on line 1",
		"fetch: 5":                                 "such as fetch.allow_private",
		"fetch: {rate: 0}":                         "fetch.rate: 0 is too small: write at least",
		"fetch: {rate: NaN}":                       "not a number",
		"fetch: {allow_private: maybe}":            "true or false",
		"polling: {start: 60}":                     `polling.start: "60" is not a duration`,
		"notify: {min_gap: -1s}":                   "at least 0",
		"guard: {hold_percent: 140}":               "at most 100",
		"kafka: {replicas: 70000}":                 "whole number in range",
		"polling: {floor: 2s, ceiling: 1s}":        "polling.floor is above polling.ceiling",
		"log: {level: loud}":                       "one of debug, info, warn, error",
		"listen: 8080":                             "listen: write a host and a port",
		"listen: [a, b]":                           "write a single value",
		"public_url: example.com":                  "https://prices.example.com",
		"clickhouse: {database: 'a\"b'}":           "letters, digits and underscores",
		"match: {big_drop: {XYZ: 5}}":              "unknown currency",
		"match: {big_drop: 5}":                     "lacks a currency",
		"smtp: {host: mail.example.com}":           "set smtp.from",
		"redis: {addresses: [a:1, b:1]}":           "redis.cluster",
		"redis: {tls: {ca_file: ca.pem}}":          "set redis.tls.enabled",
		"redis: {addresses: 'redis://:hunter2@a'}": "no scheme or login",
		"listen: a:1\n---\nlisten: b:1":            "more than one YAML document",
		"fetch: {rate: 5":                          "yaml:",
		strings.Repeat("[", 100_000):               "depth",
		strings.Repeat("#", maxFileKiB<<10+1):      "larger than 256 KiB",
	} {
		_, err := loadText(t, text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.50q: got %v, want %q", text, err, want)
		}
	}
}

func TestEnvironmentOverridesFile(t *testing.T) {
	t.Setenv("PRICETIDE_FETCH_RATE", "2")
	t.Setenv("PRICETIDE_KAFKA_BROKERS", "a:1, b:2")
	t.Setenv("PRICETIDE_LISTEN", "")
	t.Setenv("PRICETIDE_CORPUS", "elsewhere")
	t.Setenv("PRICETIDE_REDIS_SERVICE_HOST", "set by Kubernetes")
	want := Default()
	want.Fetch.Rate, want.Kafka.Brokers = 2, []string{"a:1", "b:2"}
	got, err := loadText(t, "fetch: {rate: 9}")
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v, difference %s", err, diff)
	}
}

func TestBadEnvironment(t *testing.T) {
	for name, want := range map[string]string{
		"PRICETIDE_FETCH_RATE": `PRICETIDE_FETCH_RATE (fetch.rate): "fast" is not a number`,
		"PRICETIDE_FETCH_RAET": "did you mean PRICETIDE_FETCH_RATE?",
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, "fast")
			if _, err := Load(""); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		})
	}
}

func TestEachBadVariableIsBlamedForItsOwnValue(t *testing.T) {
	t.Setenv("PRICETIDE_FETCH_RATE", "0")
	t.Setenv("PRICETIDE_NOTIFY_DAILY_CAP", "3")
	_, err := Load("")
	if want := "PRICETIDE_FETCH_RATE (fetch.rate): 0 is too small: write at least 0.0001"; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestPathsStartAtTheFile(t *testing.T) {
	got, err := loadText(t, "redis: {tls: {enabled: true, ca_file: pricetide.yaml}}")
	if _, missing := os.Stat(got.Redis.TLS.CAFile); err != nil || missing != nil {
		t.Errorf("loading: %v; finding the file: %v", err, missing)
	}
}

func TestExportReadsBack(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		want := Default()
		want.Redis.Password = Secret(rapid.String().Draw(t, "password"))
		want.Notify.Debounce = time.Duration(rapid.Int64Range(0, 1e17).Draw(t, "debounce"))
		want.Fetch.Rate = rapid.Float64Range(0.001, 1000).Draw(t, "rate")
		want.Kafka.Brokers = []string{"a:1", "[::1]:2"}
		text, err := want.Export()
		if err != nil {
			t.Fatal(err)
		}
		got := Default()
		err = got.applyYAML(text, ".")
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("error %v, difference %s", err, diff)
		}
	})
}

func TestSecretNeverPrints(t *testing.T) {
	cfg := Default()
	cfg.SMTP.Password = "hunter2"
	var out bytes.Buffer
	fmt.Fprintf(&out, "%v %+v %#v %q", cfg, cfg, cfg, cfg.SMTP.Password)
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "config", cfg, "password", cfg.SMTP.Password)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "config", cfg, "password", cfg.SMTP.Password)
	if err := json.NewEncoder(&out).Encode(cfg); err != nil || strings.Contains(out.String(), "hunter2") {
		t.Errorf("error %v, output %s", err, &out)
	}
}

func TestDocsNameEveryKeyAndDefault(t *testing.T) {
	docs, err := os.ReadFile("../../docs/reference/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range keys {
		name := regexp.MustCompile(`^\w+\.tls\.`).ReplaceAllString(k.name, "tls.")
		want := "`" + name + "`"
		if text, has := k.field.Tag.Lookup("default"); has && k.name != "match.big_drop" {
			want += " | `" + text + "`"
		}
		if !bytes.Contains(docs, []byte(want)) {
			t.Errorf("docs/reference/configuration.md lacks %s", want)
		}
	}
}
