package channel

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/schemas"
)

const dropTitle = "Desk fan dropped from €2,199.00 to €1,849.90"

func orPanic[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func keyFile(t *testing.T, content []byte) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(name, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func loopback(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// wantJSON compares the values at dotted paths of a document.
func wantJSON(t *testing.T, document []byte, want map[string]string) {
	t.Helper()
	for path, value := range want {
		at := json.RawMessage(document)
		for key := range strings.SplitSeq(path, ".") {
			var fields map[string]json.RawMessage
			_ = json.Unmarshal(at, &fields)
			at = fields[key]
		}
		if string(at) != string(encodeJSON(value)) {
			t.Errorf("%s is not %q in %s", path, value, document)
		}
	}
}

func wantSent(t *testing.T, sender *Sender, to *schemas.Channel) {
	t.Helper()
	if got := sender.Send(t.Context(), to, drop(), nil); got != sent() {
		t.Errorf("got %+v", got)
	}
}

func TestNtfyPublishesToItsTopic(t *testing.T) {
	server := loopback(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/ntfy/" || r.Header.Get("Authorization") != "Bearer tk_1" || r.Header.Get("X-Sequence-ID") != "77" {
			t.Errorf("got %s with %v", r.URL, r.Header)
		}
		wantJSON(t, orPanic(io.ReadAll(r.Body)), map[string]string{"topic": "deals", "title": dropTitle, "click": "https://shop.example/fan"})
	})
	to := &schemas.Channel{Kind: schemas.ChannelKind_CHANNEL_KIND_NTFY, Address: server + "/ntfy/deals/", Secret: "tk_1"}
	wantSent(t, New(Options{AllowPrivate: true}), to)
}

func TestUsersAddressesAreGuardedOnConnecting(t *testing.T) {
	server := loopback(t, func(http.ResponseWriter, *http.Request) { t.Error("the request arrived") })
	subscribed, _, _ := newBrowser(t, server)
	for _, to := range []*schemas.Channel{subscribed, {Kind: schemas.ChannelKind_CHANNEL_KIND_NTFY, Address: server + "/deals"}} {
		if got := New(Options{}).Send(t.Context(), to, drop(), nil); got.Result != resultFailed || !strings.Contains(got.Cause, "private") {
			t.Errorf("%s: got %+v", to.GetKind(), got)
		}
	}
}

// hugeDigest is made of the characters that JSON spells longest.
func hugeDigest() *schemas.Message {
	message := drop()
	message.Alerts[0].Item.Title = strings.Repeat("<😀", 500)
	message.Alerts = slices.Repeat(message.GetAlerts(), 200)
	return message
}

func TestPushesFitTheirLimit(t *testing.T) {
	longLink := hugeDigest()
	longLink.Alerts = longLink.GetAlerts()[:1]
	longLink.Alerts[0].Item.Url += "?" + strings.Repeat("a&", 900)
	for _, message := range []*schemas.Message{hugeDigest(), longLink} {
		p := pushOf(message, "")
		if size := len(encodeJSON(p)); size > maxPushBytes || len(p.Body) < 50 || !strings.Contains(p.Title, "€1,849.90") {
			t.Errorf("%d bytes: %+v", size, p)
		}
	}
}

func TestOnlyADeadAddressIsGone(t *testing.T) {
	now, apple := time.Now(), new(apns).resultOf
	fcmCode := func(code string) string { return `{"error":{"details":[{"errorCode":"` + code + `"},{}]}}` }
	for name, test := range map[string]struct {
		judge  func(response) Result
		status int
		body   string
		want   schemas.Result
		gone   bool
		wait   time.Duration
	}{
		"ntfy's token":            {judge: ntfyResult, status: 403, want: resultFailed, gone: true},
		"ntfy's rate":             {judge: ntfyResult, status: 429, want: resultRetry, wait: overloadPause},
		"an ended subscription":   {judge: webPushResult, status: 404, want: resultFailed, gone: true},
		"a refused VAPID key":     {judge: webPushResult, status: 403, want: resultFailed},
		"a removed Android app":   {judge: fcmResult, status: 404, body: fcmCode("UNREGISTERED"), want: resultFailed, gone: true},
		"a bad FCM token":         {judge: fcmResult, status: 400, body: `{"error":{"message":"not a valid FCM registration token"}}`, want: resultFailed, gone: true},
		"a bad FCM payload":       {judge: fcmResult, status: 400, body: fcmCode("INVALID_ARGUMENT"), want: resultFailed},
		"another project's token": {judge: fcmResult, status: 403, body: fcmCode("SENDER_ID_MISMATCH"), want: resultFailed},
		"no such project":         {judge: fcmResult, status: 404, want: resultRetry},
		"FCM's login":             {judge: fcmResult, status: 401, want: resultRetry},
		"FCM's quota":             {judge: fcmResult, status: 429, want: resultRetry, wait: time.Minute},
		"a removed iPhone app":    {judge: apple, status: 410, want: resultFailed, gone: true},
		"the wrong environment":   {judge: apple, status: 400, body: `{"reason":"BadDeviceToken"}`, want: resultFailed},
		"the operator's APNs key": {judge: apple, status: 403, body: `{"reason":"InvalidProviderToken"}`, want: resultRetry},
	} {
		got := test.judge(response{status: test.status, body: []byte(test.body), at: now})
		if got.Result != test.want || got.Gone != test.gone || max(got.RetryAt.Sub(now), 0) != test.wait {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestUnusableKeysAreReportedAtTheStart(t *testing.T) {
	junk := keyFile(t, []byte("{}"))
	for want, opts := range map[string]Options{
		"no such file":      {FCM: config.FCM{CredentialsFile: junk + "-missing"}},
		"service account's": {FCM: config.FCM{CredentialsFile: junk}},
		"apns.team_id":      {APNs: config.APNs{KeyFile: junk}},
		".p8":               {APNs: config.APNs{KeyFile: junk, KeyID: "K", TeamID: "T", Topic: "app"}},
	} {
		if err := New(opts).Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := New(Options{}).Check(); err != nil {
		t.Error(err)
	}
}
