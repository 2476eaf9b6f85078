package deploy

import (
	"encoding/xml"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/pricetide/pricetide/internal/config"
)

type service struct {
	Image       string
	Environment map[string]string
	Ports       []string
	Healthcheck struct{ Test []string }
	Restart     string
	Logging     struct{ Options map[string]string }
}

func variables(text string) map[string]string {
	values := map[string]string{}
	for _, line := range regexp.MustCompile(`(?m)^(\w+)=(.*)$`).FindAllStringSubmatch(text, -1) {
		values[line[1]] = line[2]
	}
	return values
}

func writePasswords(t *testing.T, path string) map[string]string {
	t.Helper()
	must(t, exec.CommandContext(t.Context(), "../scripts/write-passwords", path).Run())
	return variables(read(t, path))
}

// services reads the compose file with a new set of passwords.
func services(t *testing.T) map[string]service {
	t.Helper()
	passwords := writePasswords(t, filepath.Join(t.TempDir(), ".env"))
	text := os.Expand(read(t, "../docker-compose.yml"), func(reference string) string {
		name, _, required := strings.Cut(reference, ":?")
		if required && passwords[name] == "" {
			t.Errorf("the compose file needs %s, which is not generated", name)
		}
		return passwords[name]
	})
	var file struct{ Services map[string]service }
	must(t, yaml.Unmarshal([]byte(text), &file))
	return file.Services
}

func TestPricetideLoadsItsSettings(t *testing.T) {
	stack := services(t)
	for _, settings := range []map[string]string{variables(read(t, "demo.env")), stack["pricetide"].Environment} {
		for name, value := range settings {
			t.Setenv(name, value)
		}
	}
	cfg, err := config.Load("")
	must(t, err)
	if !cfg.NamesEveryServer() {
		t.Fatal("an embedded engine would start")
	}

	history, server := cfg.ClickHouse, stack["clickhouse"].Environment
	for _, address := range []string{cfg.Kafka.Brokers[0], cfg.Redis.Addresses[0], history.Addresses[0], history.HTTPAddress, cfg.SMTP.Host + ":"} {
		if host, _, _ := net.SplitHostPort(address); stack[host].Image == "" {
			t.Errorf("%q is no service of the stack", address)
		}
	}
	for what, pair := range map[string][2]string{
		"the Redis password":      {cfg.Redis.Password.Reveal(), stack["redis"].Environment["REDISCLI_AUTH"]},
		"the database":            {history.Database, server["CLICKHOUSE_DB"]},
		"the ClickHouse user":     {history.Username, server["CLICKHOUSE_USER"]},
		"the ClickHouse password": {history.Password.Reveal(), server["CLICKHOUSE_PASSWORD"]},
		"the analyst's password":  {history.AnalystPassword.Reveal(), server["ANALYST_PASSWORD"]},
		"Grafana's login":         {stack["grafana"].Environment["ANALYST_PASSWORD"], server["ANALYST_PASSWORD"]},
		"the public address":      {cfg.BaseURL(), "http://localhost:8080"},
	} {
		if pair[0] == "" || pair[0] != pair[1] {
			t.Errorf("%s is %q, want %q", what, pair[0], pair[1])
		}
	}
}

func TestServicesArePinnedProbedAndOnLoopback(t *testing.T) {
	for name, s := range services(t) {
		if s.Image != "" && !regexp.MustCompile(`:v?\d+\.\d+`).MatchString(s.Image) {
			t.Errorf("%s: %s is not pinned", name, s.Image)
		}
		if len(s.Healthcheck.Test) == 0 {
			t.Errorf("%s has no health check", name)
		}
		for _, port := range s.Ports {
			if !strings.HasPrefix(port, "127.0.0.1:") {
				t.Errorf("%s: %s is open to the network", name, port)
			}
		}
	}
}

func TestServicesRestartAndBoundTheirLogs(t *testing.T) {
	for name, s := range services(t) {
		if s.Restart != "unless-stopped" || s.Logging.Options["max-size"] == "" {
			t.Errorf("%s: restart is %q, and its log options are %v", name, s.Restart, s.Logging.Options)
		}
	}
}

func TestPasswordsArePrivateRandomAndKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), ".env")
	first, other := writePasswords(t, path), writePasswords(t, path+".other")
	for name, password := range first {
		if len(password) != 48 || password == other[name] {
			t.Errorf("%s is %q, and %q in another file", name, password, other[name])
		}
	}
	if diff := cmp.Diff(first, writePasswords(t, path)); diff != "" {
		t.Errorf("a second run changed the passwords:\n%s", diff)
	}
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the file's mode is %v", info.Mode())
	}
}

// element is XML without its comments.
type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// The embedded engine's analyst is the one whose rights are tested against a server.
func TestAnalystHasTheRightsOfTheEmbeddedOne(t *testing.T) {
	type rights struct {
		Limits  element  `xml:"profiles>analyst"`
		Profile string   `xml:"users>analyst>profile"`
		Grants  []string `xml:"users>analyst>grants>query"`
	}
	var embedded, deployed rights
	template := strings.ReplaceAll(read(t, "../internal/app/engine/clickhouse_users.xml"), "{{.Database}}", config.Default().ClickHouse.Database)
	must(t, xml.Unmarshal([]byte(template), &embedded))
	must(t, xml.Unmarshal([]byte(read(t, "clickhouse-analyst.xml")), &deployed))
	if diff := cmp.Diff(embedded, deployed, cmp.Transformer("trim", strings.TrimSpace)); diff != "" || len(deployed.Grants) == 0 {
		t.Errorf("clickhouse-analyst.xml differs (-embedded +deployed):\n%s", diff)
	}
}

func TestDockerfileBuildsProgramsThatExist(t *testing.T) {
	builds := regexp.MustCompile(`(?m)go build .* (\./\S+)$`).FindAllStringSubmatch(read(t, "../Dockerfile"), -1)
	if len(builds) != 2 {
		t.Fatalf("found %d builds, want pricetide's and the plugin's", len(builds))
	}
	for _, build := range builds {
		_, err := os.Stat(filepath.Join("..", build[1], "main.go"))
		must(t, err)
	}
}
