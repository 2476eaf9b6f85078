package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"
)

var saveTo = flag.String("save", "", "keep the backup test's archive in this `file`")

// knownLogins keeps secrets out of a saved folder.
const knownLogins = `{
  "instance": "saved",
  "redis": {"port": 0, "password": "example"},
  "broker": {"port": 0, "password": "example"},
  "clickhouse": {"port": 0, "password": "example"},
  "clickhouse_http_port": 0,
  "clickhouse_analyst_password": "example"
}`

func TestBackupOpensInAnotherPlace(t *testing.T) {
	skipOnCluster(t, "all its data in one folder")
	first := startInFolder(t, t.TempDir(), []byte(knownLogins))
	ada := first.addUser("ada", "--admin")
	item, _ := ada.call(http.MethodPost, "/v1/watches", object{"store": "corner-shop", "sku": "T-1", "target_price": 700})["item_id"].(string)
	eventually(t, "the first price is confirmed", true, func() bool {
		ada.pushTea("900")
		return ada.call(http.MethodGet, "/v1/items/"+item, nil)["confirmed"] == true
	})
	ada.pushTea("650")
	first.awaitColumn("SELECT price FROM notifications WHERE status = 'sent'", "650")
	// The webhook's port will be somebody else's when the folder is opened.
	for _, channel := range ada.call(http.MethodGet, "/v1/channels", nil)["channels"].([]any) {
		ada.call(http.MethodDelete, fmt.Sprint("/v1/channels/", channel.(object)["channel_id"]), nil)
	}
	must(t, first.up.Process.Signal(syscall.SIGTERM))
	must(t, first.up.Wait())

	archive := cmp.Or(*saveTo, filepath.Join(t.TempDir(), "backup.tar.gz"))
	// What is left out names the folder's path, and is written again at every start.
	tar(t, "-czf", archive, "--exclude", "output.log*", "--exclude", "config.xml", "-C", first.data, ".")
	must(t, os.RemoveAll(first.data))
	checkSavedFolder(t, archive)
}

func TestFoldersOfEarlierVersionsOpen(t *testing.T) {
	skipOnCluster(t, "all its data in one folder")
	archives, _ := filepath.Glob("testdata/folder-*.tar.gz")
	if len(archives) == 0 {
		t.Fatal("there is no saved folder: run make saved-folder")
	}
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) { checkSavedFolder(t, archive) })
	}
}

func checkSavedFolder(t *testing.T, archive string) {
	data := t.TempDir()
	tar(t, "-xzf", archive, "-C", data)
	logins, err := os.ReadFile(filepath.Join(data, "engines.json"))
	must(t, err)
	s := startInFolder(t, data, logins)

	ada := &user{stack: s.stack, token: s.run("user", "token", "ada"), messages: map[string]string{}}
	if watches := ada.call(http.MethodGet, "/v1/watches", nil)["watches"].([]any); len(watches) != 1 || fmt.Sprint(watches[0].(object)["current_price"]) != "650.00" {
		t.Fatalf("got the watches %v, want one at 650.00", watches)
	}
	ada.call(http.MethodPost, "/v1/channels", object{"type": "webhook", "url": serve(t, http.HandlerFunc(ada.receive))})

	// This is under the target, but too near the price that was told to be news.
	ada.pushTea("649")
	s.awaitColumn("SELECT price FROM price_changes ORDER BY observed_at", "900", "650", "649")
	ada.pushTea("600")
	eventually(t, "prices told", []string{"600.00"}, ada.prices)
	s.awaitColumn("SELECT price FROM notifications WHERE status != 'withheld' ORDER BY price DESC", "650", "600")
}

var enginePort = regexp.MustCompile(`port": \d+`)

// startInFolder runs `up` with the given engines.json, moved to ports that are free here.
func startInFolder(t *testing.T, data string, logins []byte) *embedded {
	t.Helper()
	logins = enginePort.ReplaceAllFunc(logins, func([]byte) []byte {
		_, port, _ := net.SplitHostPort(freeAddress(t))
		return []byte(`port": ` + port)
	})
	must(t, os.WriteFile(filepath.Join(data, "engines.json"), logins, 0o600))
	s := newStack(t, hasty)
	s.data = data
	e := &embedded{stack: s}
	e.start()
	return e
}

func (u *user) pushTea(price string) {
	u.stack.t.Helper()
	u.call(http.MethodPost, "/v1/observations", []object{{
		"observed_at": time.Now(), "store": "corner-shop", "sku": "T-1", "title": "Green tea", "price": price, "currency": "EUR",
	}})
}

func tar(t *testing.T, args ...string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "tar", args...).CombinedOutput(); err != nil {
		t.Fatalf("tar: %v\n%s", err, out)
	}
}
