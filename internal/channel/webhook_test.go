package channel

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/pricetide/pricetide/schemas"
)

const (
	resultSent    = schemas.Result_RESULT_SENT
	resultRetry   = schemas.Result_RESULT_RETRY
	resultFailed  = schemas.Result_RESULT_FAILED
	resultUnknown = schemas.Result_RESULT_UNKNOWN
)

func drop() *schemas.Message {
	return &schemas.Message{Id: 77, Alerts: []*schemas.Alert{{
		Id: 9007199254740993, WatchId: 2, Kind: schemas.AlertKind_ALERT_KIND_PRICE_DROP,
		Item:          &schemas.Item{Id: 3, Store: "shop.example", Url: "https://shop.example/fan", Title: "Desk fan"},
		Offer:         &schemas.Offer{Price: &schemas.Money{Minor: 184990, Currency: "EUR"}, Seller: "Outlet", Stock: schemas.Stock_STOCK_IN},
		PreviousPrice: &schemas.Money{Minor: 219900, Currency: "EUR"},
		Target:        &schemas.Target{TenThousandths: 19_000_000},
		ObservedAtMs:  1_800_000_000_000, Reason: "target_met",
	}}}
}

func serveHook(t *testing.T, secret string, handler http.HandlerFunc) *schemas.Channel {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &schemas.Channel{Kind: schemas.ChannelKind_CHANNEL_KIND_WEBHOOK, Address: server.URL + "/private-path", Secret: secret}
}

func TestWebhookIsSignedUnderOneID(t *testing.T) {
	const want = `{"notifications":[{"id":"9007199254740993","watch_id":"2","item_id":"3","kind":"price_drop",` +
		`"price":1849.90,"currency":"EUR","previous_price":2199.00,"target_price":1900,"title":"Desk fan",` +
		`"url":"https://shop.example/fan","store":"shop.example","seller":"Outlet","in_stock":true,` +
		`"observed_at":"2027-01-15T08:00:00Z","reason":"target_met","detail":"","may_be_error":false}]}`
	secret := NewSecret()
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		t.Fatal(err)
	}
	hook := serveHook(t, secret, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if err := verifier.Verify(body, r.Header); err != nil {
			t.Error(err)
		}
		if id := r.Header.Get("Webhook-Id"); id != "77" || string(body) != want {
			t.Errorf("got id %s and body %s", id, body)
		}
	})
	for range 2 {
		if got := New(Options{AllowPrivate: true}).Send(t.Context(), hook, drop(), nil); got != sent() {
			t.Errorf("got %+v", got)
		}
	}
}

func TestWebhookReplies(t *testing.T) {
	now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		code       int
		retryAfter string
		want       schemas.Result
		retryAt    time.Time
	}{
		{404, "", resultRetry, time.Time{}},
		{410, "", resultFailed, time.Time{}},
		{500, "soon", resultRetry, time.Time{}},
		{502, "", resultRetry, now.Add(overloadPause)},
		{429, "3", resultRetry, now.Add(3 * time.Second)},
		{503, "Fri, 01 Jan 2027 00:05:00 GMT", resultRetry, now.Add(5 * time.Minute)},
		{503, "999999999", resultRetry, now.Add(24 * time.Hour)},
	} {
		got := webhookResult(response{status: test.code, header: http.Header{"Retry-After": {test.retryAfter}}, at: now})
		if got.Result != test.want || !got.RetryAt.Equal(test.retryAt) || got.Gone != (test.code == 410) {
			t.Errorf("%d with Retry-After %q: got %+v", test.code, test.retryAfter, got)
		}
	}
}

func TestWebhookFaults(t *testing.T) {
	redirect := func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/next", http.StatusTemporaryRedirect)
	}
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for name, test := range map[string]struct {
		handler      http.HandlerFunc
		allowPrivate bool
		want         schemas.Result
		requests     int32
	}{
		"redirect":        {redirect, true, resultRetry, 1},
		"hang-up":         {hangUp, true, resultRetry, 1},
		"private address": {redirect, false, resultFailed, 0},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			hook := serveHook(t, NewSecret(), func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				test.handler(w, r)
			})
			got := New(Options{AllowPrivate: test.allowPrivate}).Send(t.Context(), hook, drop(), nil)
			if got.Result != test.want || requests.Load() != test.requests {
				t.Errorf("got %+v after %d requests", got, requests.Load())
			}
			if strings.Contains(got.Cause, "127.0.0.1") || strings.Contains(got.Cause, "private-path") {
				t.Errorf("the cause names the address: %s", got.Cause)
			}
		})
	}
}
