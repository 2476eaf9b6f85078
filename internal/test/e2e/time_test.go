package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/app/demo/fakeshop"
)

// Four days empty the topic of observations, and a month that of deliveries.
func TestStartsAgainAfterAQuietSpell(t *testing.T) {
	t.Parallel()
	s, store := startWithClock(t, hasty), &fakeshop.Shop{}
	store.Put("/p", priced("650"))
	shopper := s.addUser("shopper")
	watch := "/v1/watches/" + shopper.addWatch(object{"url": serve(t, store) + "/p", "target_price": 700})
	told := []string{"650.00"}
	eventually(t, "prices told", told, shopper.prices)

	for _, spell := range []struct {
		length time.Duration
		deal   string
	}{{4 * day, "600.00"}, {31 * day, "550.00"}} {
		shopper.call(http.MethodPatch, watch, object{"paused": true})
		s.stop()
		s.clock.Advance(spell.length)
		s.startAndStop()
		s.start()
		s.checkClocks()

		store.Put("/p", priced(spell.deal))
		shopper.call(http.MethodPatch, watch, object{"paused": false})
		told = append(told, spell.deal)
		eventually(t, "prices told after "+spell.length.String(), told, shopper.prices)
	}
	s.awaitColumn("SELECT price FROM price_changes ORDER BY observed_at", "650", "600", "550")
	s.awaitColumn("SELECT price FROM notifications WHERE status != 'withheld' ORDER BY price DESC", "650", "600", "550")
}

func TestHistoryOutlastsRetentionIfClickHouseHasNeverAnswered(t *testing.T) {
	t.Parallel()
	notClickHouse := strings.TrimPrefix(serve(t, http.NotFoundHandler()), "http://")
	s := startWithClock(t, hasty+"clickhouse: {addresses: ['"+notClickHouse+"']}")
	s.addUser("ada", "--admin").watchTea()
	s.stop()

	s.clock.Advance(pastRetention)
	must(t, os.WriteFile(s.config, []byte(hasty), 0o600))
	s.start()
	s.awaitColumn("SELECT price FROM price_changes", "900")
}

func TestADropAlertsOnceWhileTheClockStepsAbout(t *testing.T) {
	t.Parallel()
	s, store := startWithClock(t, hasty), &fakeshop.Shop{}
	store.Put("/p", priced("900"))
	polled, pushed := s.addUser("polled"), s.addUser("pushed", "--admin")
	polled.awaitConfirmed(polled.watch(serve(t, store)+"/p", "700"), "900.00")
	pushed.watchTea()

	var told []string
	for _, step := range []struct {
		name    string
		by      time.Duration
		stopped bool
		deal    string
	}{
		{name: "back an hour", by: -time.Hour, deal: "650.00"},
		{name: "forward again", by: time.Hour, deal: "600.00"},
		{name: "back a day while stopped", by: -day, stopped: true, deal: "550.00"},
	} {
		if step.stopped {
			s.stop()
		}
		s.clock.Advance(step.by)
		if step.stopped {
			s.start()
		}
		store.Put("/p", priced(step.deal))
		pushed.pushLastingTea(step.deal)
		told = append(told, step.deal)
		eventually(t, "pushed prices told after a step "+step.name, told, pushed.prices)
		eventually(t, "polled prices told after a step "+step.name, told, polled.prices)
	}
	s.awaitColumn("SELECT count() FROM notifications WHERE kind = 'price_drop' AND status != 'withheld'", "6")
	if letters := s.run("tail", "dead-letters", "--all", "--no-follow"); letters != "" {
		t.Errorf("good records became dead letters:\n%s", letters)
	}
}
