package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/app/demo/fakeshop"
)

func TestRestoreTellsNobodyAgainAndLosesNothingPending(t *testing.T) {
	t.Parallel()
	s := startStack(t, hasty)
	var store, paused fakeshop.Shop
	// Each reading of /b takes the next of these, so a glitch is read once however slow the machine is.
	nextOffers := make(chan fakeshop.Product, 2)
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/b" {
			select {
			case offer := <-nextOffers:
				store.Put("/b", offer)
			default:
			}
		}
		store.ServeHTTP(w, r)
	}))
	pausedURL := serve(t, &paused)
	told := s.addUser("told")
	waiting := &user{stack: s, token: s.run("user", "add", "waiting"), messages: map[string]string{}}
	store.Put("/a", priced("650"))
	store.Put("/b", priced("900"))
	paused.Put("/c", priced("900"))
	told.watch(url+"/a", "700")
	waiting.watch(url+"/a", "700")
	told.awaitConfirmed(told.watch(url+"/b", "700"), "900.00")
	told.awaitConfirmed(told.watch(pausedURL+"/c", "700"), "900.00")
	s.run("store", "pause", strings.TrimPrefix(pausedURL, "http://"))
	paused.Put("/c", priced("690"))
	s.awaitColumn("SELECT concat(status, ' ', reason) AS r FROM notifications WHERE status != 'withheld' AND kind = 'price_drop' ORDER BY r", "pending no_channel", "sent target_met")
	s.awaitColumn("SELECT DISTINCT verdict FROM verdicts WHERE price = 690", "quarantined")

	s.crash()
	config := []string{"--config", s.config}
	if out, err := s.command(append([]string{"restore"}, config...)...).CombinedOutput(); err == nil || !strings.Contains(string(out), "--force") {
		t.Fatalf("restoring a Redis that is not lost gave %v: %s", err, out)
	}
	s.loseRedis()
	const want = "Restored users (3), watches (4), prices (3), what watches were told (2), " +
		"waiting notifications (1) and unsent messages (0)."
	if got := s.run(append([]string{"restore"}, config...)...); got != want {
		t.Errorf("restore printed %q, want %q", got, want)
	}
	s.start()

	waiting.call(http.MethodPost, "/v1/channels", object{"type": "webhook", "url": serve(t, http.HandlerFunc(waiting.receive))})
	eventually(t, "what was pending", []string{"650.00"}, waiting.prices)
	nextOffers <- priced("9")
	nextOffers <- priced("680")
	s.awaitColumn("SELECT DISTINCT reason FROM verdicts WHERE price = 9 ORDER BY reason", "deep_drop", "glitch")
	eventually(t, "prices told", []string{"650.00", "680.00"}, told.prices)
	s.run("store", "resume", strings.TrimPrefix(pausedURL, "http://"), "--accept")
	eventually(t, "prices told", []string{"650.00", "680.00", "690.00"}, told.prices)
}
