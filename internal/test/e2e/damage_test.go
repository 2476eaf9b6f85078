package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

// statusFor gives the status that the API answers a token with, or zero if it does not answer.
func (s *stack) statusFor(token string) int {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, "http://"+s.address+"/v1/me", nil)
	must(s.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (u *user) awaitNotice(want string) {
	u.stack.t.Helper()
	eventually(u.stack.t, "a notice with "+want, true, func() bool {
		return slices.ContainsFunc(u.notifications(), func(n notification) bool { return strings.Contains(n.Detail, want) })
	})
}

// teaDrinker is an admin who has been told of tea at 650.
func (e *embedded) teaDrinker() *user {
	ada := e.addUser("ada", "--admin")
	ada.watchTea()
	ada.pushLastingTea("650")
	e.awaitColumn("SELECT price FROM notifications WHERE status = 'sent'", "650")
	return ada
}

// copyOf saves a folder of an engine that is stopped or idle, and gives a function that puts it back.
func (e *embedded) copyOf(folder string) (putBack func()) {
	path, saved := filepath.Join(e.data, folder), filepath.Join(e.t.TempDir(), "saved")
	must(e.t, os.CopyFS(saved, os.DirFS(path)))
	return func() {
		must(e.t, os.RemoveAll(path))
		must(e.t, os.Rename(saved, path))
	}
}

func TestUpRebuildsWhatEachEngineLoses(t *testing.T) {
	skipOnCluster(t, "engines that it repairs")
	t.Parallel()
	e := newEmbedded(t, hasty)
	e.start()
	ada := e.teaDrinker()
	e.awaitColumn("SELECT price FROM price_changes ORDER BY observed_at", "900", "650")
	leaver := e.addUser("leaver")
	leaver.call(http.MethodPost, "/v1/watches", object{"store": "corner-shop", "sku": "T-1", "target_price": 700})
	const usersTold = "SELECT uniqExact(user_id) FROM notifications WHERE kind = 'price_drop'"
	e.awaitColumn(usersTold, "2")
	leaver.call(http.MethodDelete, "/v1/me", nil)
	e.awaitColumn(usersTold, "1")

	e.crash()
	e.loseRedis()
	must(t, os.RemoveAll(filepath.Join(e.data, "clickhouse")))
	e.start()
	ada.awaitNotice("Redis had lost its state")
	ada.awaitNotice("ClickHouse had lost its history")
	e.awaitColumn("SELECT price FROM price_changes ORDER BY observed_at", "900", "650")
	e.awaitColumn("SELECT count() FROM notifications WHERE kind = 'price_drop' AND status = 'sent'", "1")

	// This one happens under running roles.
	must(t, os.Rename(filepath.Join(e.data, "broker"), filepath.Join(t.TempDir(), "broker")))
	ada.awaitNotice("The broker had lost its topics")
	e.awaitReady(e.address)
	ada.pushLastingTea("649")
	e.awaitColumn("SELECT price FROM price_changes ORDER BY observed_at", "900", "650", "649")
	watch := "/v1/watches/" + ada.list("watches", "watch_id")[0]
	ada.call(http.MethodPatch, watch, object{"target_price": 500})
	if got := fmt.Sprint(ada.call(http.MethodGet, watch, nil)["target_price"]); !strings.HasPrefix(got, "500") {
		t.Errorf("the target is %s after an edit to 500", got)
	}
	ada.pushLastingTea("480")
	eventually(t, "prices told", []string{"650.00", "480.00"}, ada.prices)

	// The new topics alone must now be enough.
	e.stop()
	e.loseRedis()
	e.start()
	ada.pushLastingTea("400")
	eventually(t, "prices told", []string{"650.00", "480.00", "400.00"}, ada.prices)
	e.awaitColumn(usersTold, "1")
}

func TestARevokedTokenNeverWorksAgain(t *testing.T) {
	skipOnCluster(t, "engines that it repairs")
	t.Parallel()
	e := newEmbedded(t, hasty)
	e.start()
	ada := e.teaDrinker()
	revoked := e.run("user", "add", "bob")
	e.stop()
	olderRedis, olderBroker := e.copyOf("redis/appendonlydir"), e.copyOf("broker/log")
	e.start()
	bob := e.run("user", "token", "bob", "--revoke")
	newcomer := e.run("user", "add", "newcomer")
	ada.pushLastingTea("600")
	e.awaitColumn("SELECT price FROM notifications WHERE status = 'sent' ORDER BY price", "600", "650")
	awaitAccounts := func() {
		t.Helper()
		eventually(t, "the status for the revoked token", http.StatusUnauthorized, func() int {
			status := e.statusFor(revoked)
			if status == http.StatusOK {
				t.Fatal("the revoked token was honoured")
			}
			return status
		})
		eventually(t, "the statuses for the new tokens", []int{http.StatusOK, http.StatusOK}, func() []int {
			return []int{e.statusFor(bob), e.statusFor(newcomer)}
		})
	}

	olderRedis()
	e.killRedis()
	awaitAccounts()
	ada.awaitNotice("Redis had lost its latest writes")

	e.stop()
	olderBroker()
	e.start()
	ada.awaitNotice("The broker had lost records of users")
	e.stop()
	e.loseRedis()
	e.start()
	awaitAccounts()
	ada.pushLastingTea("550")
	eventually(t, "prices told", []string{"650.00", "600.00", "550.00"}, ada.prices)
}

func TestWhatTheBrokersFilesLoseIsWrittenAgainFromRedis(t *testing.T) {
	skipOnCluster(t, "engines that it repairs")
	t.Parallel()
	for name, damage := range map[string]func(segment string, size int64) error{
		"torn segments":    func(segment string, size int64) error { return os.Truncate(segment, max(size-20, 0)) },
		"missing segments": func(segment string, _ int64) error { return os.Remove(segment) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := newEmbedded(t, hasty)
			e.start()
			ada := e.teaDrinker()
			revoked := e.run("user", "add", "bob")
			bob := e.run("user", "token", "bob", "--revoke")
			e.run("doctor") // It waits for the stages to catch up.
			e.stop()
			for _, topic := range []string{"users", "watches"} {
				segments, err := filepath.Glob(filepath.Join(e.data, "broker/log/partitions", topic+"-*", "*.dat"))
				must(t, err)
				for _, segment := range segments {
					file, err := os.Stat(segment)
					must(t, err)
					must(t, damage(segment, file.Size()))
				}
			}
			e.start()
			ada.awaitNotice("The broker had lost records of users, watches")

			// The topics alone must now be enough.
			e.stop()
			e.loseRedis()
			e.start()
			if got := []int{e.statusFor(revoked), e.statusFor(bob)}; !slices.Equal(got, []int{401, 200}) {
				t.Errorf("the revoked token and the new one get %v", got)
			}
			ada.pushLastingTea("550")
			eventually(t, "prices told", []string{"650.00", "550.00"}, ada.prices)
		})
	}
}

// killRedis has `up` start it again from its files, as they are now.
func (e *embedded) killRedis() {
	cfg, err := engine.Find(e.data)
	must(e.t, err)
	client, err := connect.Redis(cfg.Redis)
	must(e.t, err)
	defer client.Close()
	_, after, _ := strings.Cut(client.Info(e.t.Context(), "server").Val(), "process_id:")
	var pid int
	if _, err := fmt.Sscan(after, &pid); err == nil { // Otherwise it is restarting already, for its missing files.
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

func TestABackupUnderLoadOpensBesideItsSource(t *testing.T) {
	skipOnCluster(t, "all its data in one folder")
	t.Parallel()
	source := newEmbedded(t, hasty)
	source.start()
	ada := source.teaDrinker()
	ada.deleteChannels()

	// Each round pushes the next price for every item.
	const items = 200
	pushRound := func(u *user, round int) {
		readings := make([]object, items)
		for i := range readings {
			readings[i] = object{
				"observed_at": time.Now(), "store": "busy-shop", "sku": fmt.Sprint(i), "price": 1000 + round, "currency": "EUR",
			}
		}
		u.call(http.MethodPost, "/v1/observations", readings)
	}
	const roundsBefore = 3
	for round := range roundsBefore {
		pushRound(ada, round)
	}
	archive := filepath.Join(t.TempDir(), "backup.tar.gz")
	backup := source.command("backup", archive)
	backup.Stderr = &source.log
	must(t, backup.Start())
	ended := make(chan error, 1)
	go func() { ended <- backup.Wait() }()
	for round := roundsBefore; len(ended) == 0; round++ {
		pushRound(ada, round)
	}
	must(t, <-ended)
	if info, err := os.Stat(archive); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup is not private: %v, %v", info, err)
	}

	opened := newEmbedded(t, hasty)
	tar(t, "-xzf", archive, "-C", opened.data)
	opened.start()
	pushRound(&user{stack: opened.stack, token: ada.token}, 500)
	// Every item has its last price, at least the rounds from before the backup, and no hole.
	opened.awaitColumn(fmt.Sprintf(`SELECT countIf(highest = 1500 AND rounds >= %d AND rounds = latest - 999) FROM (
		SELECT max(price) AS highest, countIf(price < 1500) AS rounds, maxIf(price, price < 1500) AS latest
		FROM price_changes WHERE store = 'busy-shop' GROUP BY sku)`, roundsBefore), fmt.Sprint(items))
	for _, sign := range []string{"recovered from damage", "rewinds", "rebuilding history"} {
		if log := opened.log.String(); strings.Contains(log, sign) {
			t.Errorf("the backup's parts were out of step:\n%s", log)
		}
	}
}

func TestANamedBrokerIsReplacedOnlyWhenAsked(t *testing.T) {
	skipOnCluster(t, "a broker that no other test shares")
	t.Parallel()
	nameNewBroker := func() string {
		broker := enginetest.Stack(t, engine.Broker).Config.Kafka
		const section = "kafka: {brokers: [%q], sasl: {username: %q, password: %q}}"
		return hasty + fmt.Sprintf(section, broker.Brokers[0], broker.SASL.Username, string(broker.SASL.Password))
	}
	lost, replacement := nameNewBroker(), nameNewBroker()
	e := newEmbedded(t, lost)
	e.start()
	ada := e.teaDrinker()
	e.stop()

	must(t, os.WriteFile(e.config, []byte(replacement), 0o600))
	out, err := e.command("up", "--config", e.config, "--listen", e.address).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "restore --new-broker") {
		t.Fatalf("starting on another broker gave %v: %s", err, out)
	}
	if got := e.run("restore", "--new-broker", "--config", e.config); !strings.Contains(got, "and 1 of watches were written") {
		t.Errorf("restore printed %q", got)
	}
	e.start()
	ada.pushLastingTea("600")
	eventually(t, "prices told", []string{"650.00", "600.00"}, ada.prices)
	e.awaitColumn("SELECT price FROM price_changes ORDER BY observed_at", "900", "650", "600")
}

func TestAnotherInstallationsRedisIsLeftAlone(t *testing.T) {
	skipOnCluster(t, "servers that another can borrow")
	t.Parallel()
	first := newEmbedded(t, hasty)
	first.start()
	ada := first.teaDrinker()
	running, err := os.ReadFile(filepath.Join(first.data, "running.yaml"))
	must(t, err)
	second := filepath.Join(t.TempDir(), "second.yaml")
	must(t, os.WriteFile(second, running, 0o600))

	for want, commands := range map[string][][]string{
		"do not belong together":   {{"restore"}, {"restore", "--force"}, {"up", "--listen", freeAddress(t)}},
		"back each server up with": {{"backup", filepath.Join(t.TempDir(), "backup.tar.gz")}},
	} {
		for _, args := range commands {
			command := exec.CommandContext(t.Context(), binary, append(args, "--config", second, "--data", t.TempDir())...)
			command.Env = append(os.Environ(), "PRICETIDE_KAFKA_TOPIC_PREFIX=second-")
			if out, err := command.CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
				t.Errorf("pricetide %v = %v: %s, want an error with %q", args, err, out, want)
			}
		}
	}
	ada.pushLastingTea("600")
	eventually(t, "prices told", []string{"650.00", "600.00"}, ada.prices)
}
