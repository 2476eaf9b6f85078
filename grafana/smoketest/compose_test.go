package smoketest

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var composeCommand = flag.String("compose", "", "run the stack in Docker with this Compose `command`")

// compose is the demo under a project name and passwords of its own, so that deleting it touches no other stack.
type compose struct{ passwordFile string }

func (c compose) run(ctx context.Context, args ...string) (string, error) {
	project := []string{
		"--project-name", "pricetide-test", "--env-file", c.passwordFile, "--env-file", "deploy/demo.env",
	}
	words := slices.Concat(strings.Fields(*composeCommand), project, args)
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Dir = "../.."
	return run(command)
}

func (c compose) delete(t *testing.T) {
	_, err := c.run(context.WithoutCancel(t.Context()), "down", "--volumes", "--remove-orphans")
	must(t, err)
}

func startCompose(t *testing.T) compose {
	c := compose{passwordFile: filepath.Join(t.TempDir(), "env")}
	_, err := run(exec.CommandContext(t.Context(), "../../scripts/write-passwords", c.passwordFile))
	must(t, err)
	c.delete(t) // A run that was killed leaves volumes with other passwords.
	t.Cleanup(func() {
		if t.Failed() {
			logs, _ := c.run(context.WithoutCancel(t.Context()), "logs", "--no-color", "--tail", "200")
			t.Log(logs)
		}
		c.delete(t)
	})
	t.Log("building and starting the stack, which takes some minutes")
	_, err = c.run(t.Context(), "up", "--build", "--wait", "--wait-timeout", "600")
	must(t, err)
	return c
}

func (c compose) grafanaPassword(t *testing.T) string {
	passwords, err := os.ReadFile(c.passwordFile)
	must(t, err)
	return string(regexp.MustCompile(`GRAFANA_PASSWORD=(\w+)`).FindSubmatch(passwords)[1])
}

func TestComposeStack(t *testing.T) {
	if *composeCommand == "" {
		t.Skip("it needs Docker: run make test-compose")
	}
	ctx := t.Context()
	c := startCompose(t)
	stack := demoStack{
		log: func() (string, error) { return c.run(ctx, "logs", "--no-color", "pricetide") },
		pricetide: func(args ...string) (string, error) {
			return c.run(ctx, append([]string{"exec", "-T", "pricetide", "pricetide"}, args...)...)
		},
		grafana: grafana{url: "http://127.0.0.1:3000", password: c.grafanaPassword(t)},
	}
	stack.check(t)

	// Grafana answers with an error status if the data source is not healthy.
	must(t, stack.grafana.call(ctx, http.MethodGet, "/api/datasources/uid/pricetide-sql/health", nil, &struct{}{}))
	eventually(t, "Redpanda's lowered floor of free space", func() error { return c.checkRedpandaFloor(ctx) })
	must(t, c.checkSystemLogs(ctx))
}

func (c compose) checkRedpandaFloor(ctx context.Context) error {
	text, err := c.run(ctx, "exec", "-T", "redpanda", "rpk", "cluster", "config", "get", "storage_min_free_bytes")
	if err != nil {
		return err
	}
	floor, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err == nil && floor != 256<<20 {
		return fmt.Errorf("it is %.0f bytes", floor)
	}
	return err
}

// checkSystemLogs fails when a new image brings a log table that deploy/clickhouse-server.xml does not turn off.
func (c compose) checkSystemLogs(ctx context.Context) error {
	tables, err := c.run(ctx, "exec", "-T", "clickhouse", "sh", "-c",
		`clickhouse-client --user "$CLICKHOUSE_USER" --password "$CLICKHOUSE_PASSWORD" --query "$0"`,
		`SYSTEM FLUSH LOGS; SELECT name FROM system.tables
		 WHERE database = 'system' AND engine LIKE '%MergeTree' AND engine_full NOT LIKE '%TTL%'`)
	if err == nil && strings.TrimSpace(tables) != "" {
		return fmt.Errorf("ClickHouse keeps these system logs for ever:\n%s", tables)
	}
	return err
}
