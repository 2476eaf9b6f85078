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

	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/enginetest/fakeclock"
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

// pass steps the clock of a running stack, and waits for all the work that this brings due.
func (e *embedded) pass(d time.Duration) {
	e.t.Helper()
	e.awaitRest()
	e.clock.Advance(d)
	e.awaitRest()
}

// awaitRest waits until no timer is due, no check is due or running, and every stage has read all that there is.
func (e *embedded) awaitRest() {
	e.t.Helper()
	store, broker := e.redis(), kadm.NewClient(e.kafka())
	defer store.Close()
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
		"pt:stage:*:timers":       now,
		"pt:{schedule:*}:due":     now,
		"pt:{schedule:*}:urgent":  now,
		"pt:{schedule:*}:overdue": "+inf",
		"pt:{schedule:*}:leases":  "+inf",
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
		if lag.State != "Stable" {
			unread = append(unread, fmt.Errorf("%s is %s", group, lag.State))
		}
		if records := lag.Lag.Total(); records > 0 {
			unread = append(unread, fmt.Errorf("%s has %d records to read", group, records))
		}
	}
	return errors.Join(unread...)
}
