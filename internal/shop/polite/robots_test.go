package polite

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/test/enginetest"
)

const closedShop = "User-agent: *\nDisallow: /"

func outcome(err error) string {
	switch {
	case err == nil:
		return "allowed"
	case errors.Is(err, ErrDisallowed):
		return "disallowed"
	case errors.As(err, new(*RobotsUnreachableError)):
		return "unreachable"
	case errors.As(err, new(*BusyError)):
		return "busy"
	}
	return err.Error()
}

func TestRobotsAnswers(t *testing.T) {
	yesterday := time.Now().Add(-robotsLife)
	closed, open := answeredRobots(RobotsFound, []byte(closedShop), yesterday), answeredRobots(RobotsMissing, nil, yesterday)
	broken := status(http.StatusInternalServerError)
	redis := enginetest.Redis(t)
	for _, test := range []struct {
		name    string
		before  robotsRecord
		answer  http.HandlerFunc
		outcome string
		status  RobotsStatus
	}{
		{"200", robotsRecord{}, text(closedShop), "disallowed", RobotsFound},
		{"403", robotsRecord{}, status(http.StatusForbidden), "allowed", RobotsMissing},
		{"redirect", robotsRecord{}, redirect("/rules"), "disallowed", RobotsFound},
		{"redirect loop", robotsRecord{}, redirect("/robots.txt"), "allowed", RobotsMissing},
		{"429", robotsRecord{}, status(http.StatusTooManyRequests), "busy", ""},
		{"503", robotsRecord{}, status(http.StatusServiceUnavailable), "busy", RobotsUnreachable},
		{"500", robotsRecord{}, broken, "unreachable", RobotsUnreachable},
		{"no answer", robotsRecord{}, hangUp, "unreachable", RobotsUnreachable},
		{"cut short", robotsRecord{}, withHeader(http.StatusOK, "Content-Length", "9"), "unreachable", RobotsUnreachable},
		{"changed after a day", open, text(closedShop), "disallowed", RobotsFound},
		{"stale refusal", closed, broken, "disallowed", RobotsStale},
		{"stale consent", open, broken, "allowed", RobotsStale},
		{"failing for 29 days", robotsRecord{}.failed("", time.Now().Add(robotsLife-robotsGiveUp)), broken, "unreachable", RobotsUnreachable},
		{"failing for 30 days", robotsRecord{}.failed("", time.Now().Add(-robotsGiveUp)), broken, "allowed", RobotsMissing},
	} {
		t.Run(test.name, func(t *testing.T) {
			shop := newShop(t, pages{"/robots.txt": test.answer, "/rules": text(closedShop)})
			client := New(Options{Redis: redis, Rate: 1000, AllowPrivate: true})
			if err := client.backend.saveRobots(t.Context(), shop.origin(), test.before); err != nil {
				t.Fatal(err)
			}
			if got := outcome(get(t, client, shop.URL+"/p")); got != test.outcome {
				t.Errorf("got %s, want %s", got, test.outcome)
			}
			if log := shop.log(); (log[len(log)-1].path == "/p") != (test.outcome == "allowed") {
				t.Errorf("the last request was for %s", log[len(log)-1].path)
			}
			if got := stateOf(t, client, shop).Robots[0].Status; got != test.status {
				t.Errorf("status %q, want %q", got, test.status)
			}
		})
	}
}

func TestUnreachableRobotsIsRetriedSoon(t *testing.T) {
	onBothBackends(t, 1000, func(t *testing.T, first, second *Client) {
		shop := newShop(t, pages{"/robots.txt": inTurn(status(http.StatusBadGateway), text(""))})
		if got := outcome(get(t, first, shop.URL)); got != "unreachable" {
			t.Fatal(got)
		}
		enginetest.Eventually(t, func() error { return get(t, second, shop.URL) })
		shop.wantPaths(t, "/robots.txt", "/robots.txt", "/")
		if log := shop.log(); log[1].at.Sub(log[0].at) < firstRobotsRetry {
			t.Errorf("retried after %s", log[1].at.Sub(log[0].at))
		}
	})
}

func TestRobotsRetriesBackOff(t *testing.T) {
	var record robotsRecord
	now := time.Now()
	for failures := range 20 {
		record = record.failed("", now)
		if got, want := record.RefreshAt.Sub(now), min(time.Second<<failures, maxRobotsRetry); got != want {
			t.Errorf("after %d failures: %s, want %s", failures+1, got, want)
		}
	}
}

func TestLeaseOfADeadProcessRunsOut(t *testing.T) {
	t.Parallel()
	shop := newShop(t, nil)
	client := New(Options{Redis: enginetest.Redis(t), Rate: 1000, AllowPrivate: true})
	const term = 300 * time.Millisecond
	leased := time.Now()
	if held, err := client.backend.leaseRobots(t.Context(), shop.origin(), "dead", term); err != nil || !held {
		t.Fatal(held, err)
	}
	mustGet(t, client, Request{URL: shop.URL})
	if waited := shop.log()[0].at.Sub(leased); waited < term-time.Millisecond {
		t.Errorf("robots.txt was fetched %s into another's lease", waited)
	}
}
