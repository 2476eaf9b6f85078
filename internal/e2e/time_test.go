package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/pricetide/pricetide/internal/enginetest"
	"github.com/pricetide/pricetide/internal/enginetest/fakeclock"
	"github.com/pricetide/pricetide/internal/shop"
)

const (
	day = 24 * time.Hour
	// pastRetention is longer than any topic keeps a record.
	pastRetention = 45 * day
)

// startWithClock runs `up` on a clock that the test sets.
func startWithClock(t *testing.T, config string) *embedded {
	t.Helper()
	skipOnCluster(t, "one clock for all its servers")
	e := newEmbedded(t, config)
	e.clock = fakeclock.New(t)
	e.start()
	return e
}

// hurrying wraps a function that is polled, so that the clock runs fast for as long as it is.
func hurrying[V any](clock *fakeclock.Clock, get func() V) func() V {
	const speed = 100 // A minute's digest takes under a second, and a check's lease lasts three.
	last := time.Now()
	return func() V {
		clock.Advance(speed * time.Since(last))
		last = time.Now()
		return get()
	}
}

// awaitRest waits until no timer is due, no check is due or running, and every stage has read all that there is.
func (e *embedded) awaitRest() {
	e.t.Helper()
	store, broker := e.redis(), kadm.NewClient(e.kafka())
	defer broker.Close()
	// Work can move from a place that is yet to be looked at to one that has been, so it takes two looks.
	enginetest.Eventually(e.t, func() error {
		return errors.Join(e.dueWork(store), e.unreadRecords(broker), e.dueWork(store), e.unreadRecords(broker))
	})
}

func (e *embedded) dueWork(store redis.UniversalClient) error {
	ctx, now := e.t.Context(), strconv.FormatInt(e.now().UnixMilli(), 10)
	var due []error
	for pattern, until := range map[string]string{
		"pt:stage:*:timers":      now,
		"pt:{schedule:*}:due":    now,
		"pt:{schedule:*}:urgent": now,
		"pt:{schedule:*}:leases": "+inf",
	} {
		keys, err := store.Keys(ctx, pattern).Result()
		must(e.t, err)
		for _, key := range keys {
			if count := store.ZCount(ctx, key, "-inf", until).Val(); count > 0 {
				due = append(due, fmt.Errorf("%d are due in %s", count, key))
			}
		}
	}
	return errors.Join(due...)
}

func (e *embedded) unreadRecords(broker *kadm.Client) error {
	lags, err := broker.Lag(e.t.Context())
	if err != nil {
		return err
	}
	var unread []error
	for group, lag := range lags {
		if records := lag.Lag.Total(); records > 0 {
			unread = append(unread, fmt.Errorf("%s has %d records to read", group, records))
		}
	}
	return errors.Join(unread...)
}

// checkClocks fails unless Redis, ClickHouse and the API all read the stack's clock. Otherwise nothing would age.
func (e *embedded) checkClocks() {
	t := e.t
	t.Helper()
	inRedis, err := e.redis().Time(t.Context()).Result()
	must(t, err)
	inClickHouse, err := time.Parse(time.DateTime, e.column("SELECT now('UTC')")[0])
	must(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+e.address+"/healthz", nil)
	must(t, err)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	inAPI, err := http.ParseTime(response.Header.Get("Date"))
	must(t, err)

	for server, now := range map[string]time.Time{"Redis": inRedis, "ClickHouse": inClickHouse, "the API": inAPI} {
		if e.now().Sub(now).Abs() > time.Hour {
			t.Fatalf("for %s it is %v, want %v", server, now, e.now())
		}
	}
}

// Four days empty the topic of observations, and a month that of deliveries.
func TestStartsAgainAfterAQuietSpell(t *testing.T) {
	t.Parallel()
	s, store := startWithClock(t, hasty), &shop.Shop{}
	store.Put("/p", priced("650"))
	shopper := s.addUser("shopper")
	shopper.watch(serve(t, store)+"/p", "700")
	watch := "/v1/watches/" + shopper.list("watches", "watch_id")[0]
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

func TestADropAlertsOnceWhileTheClockStepsAbout(t *testing.T) {
	t.Parallel()
	s, store := startWithClock(t, hasty), &shop.Shop{}
	store.Put("/p", priced("900"))
	polled, pushed := s.addUser("polled"), s.addUser("pushed", "--admin")
	polled.awaitConfirmed(polled.watch(serve(t, store)+"/p", "700"), "900.00")
	pushed.watchTea("900")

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
		pushed.pushTea(step.deal)
		told = append(told, step.deal)
		eventually(t, "pushed prices told after a step "+step.name, told, pushed.prices)
		eventually(t, "polled prices told after a step "+step.name, told, polled.prices)
	}
	s.awaitColumn("SELECT count() FROM notifications WHERE kind = 'price_drop' AND status != 'withheld'", "6")
	if letters := s.run("tail", "dead-letters", "--all", "--no-follow"); letters != "" {
		t.Errorf("good records became dead letters:\n%s", letters)
	}
}
