package polite

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/test/enginetest"
)

// severable gives a Client, and a way to cut it off from Redis.
func severable(t *testing.T) (client *Client, sever func()) {
	t.Parallel()
	server := enginetest.Redis(t).(*redis.Client).Options()
	connection := redis.NewClient(&redis.Options{Addr: server.Addr, Password: server.Password})
	return New(Options{Redis: connection, Rate: 1000, AllowPrivate: true}), func() { _ = connection.Close() }
}

func TestWithoutRedisNothingIsRequested(t *testing.T) {
	client, sever := severable(t)
	known, unknown := newShop(t, nil), newShop(t, nil)
	mustGet(t, client, Request{URL: known.URL + "/a"})
	sever()
	for _, shop := range []*shop{known, unknown} {
		if err := get(t, client, shop.URL+"/b"); !errors.Is(err, ErrRedis) {
			t.Errorf("got %v, want ErrRedis", err)
		}
	}
	known.wantPaths(t, "/robots.txt", "/a")
	unknown.wantPaths(t)
}

func TestAPauseOutlivesAFailureToRecordIt(t *testing.T) {
	client, sever := severable(t)
	shop := newShop(t, pages{"/busy": func(w http.ResponseWriter, r *http.Request) {
		sever()
		withHeader(http.StatusTooManyRequests, "Retry-After", "60")(w, r)
	}})
	before := time.Now()
	if until := wantBusy(t, get(t, client, shop.URL+"/busy"), http.StatusTooManyRequests); until.Sub(before) < time.Minute {
		t.Errorf("paused for %s, want a minute", until.Sub(before))
	}
}
