package api

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

func TestATestMessageIsSentRecordedAndLimited(t *testing.T) {
	t.Parallel()
	f := newFixture(t, allowPrivate)
	shopper := f.user(t, "shopper")
	ntfy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer tk_right" {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	t.Cleanup(ntfy.Close)
	add := func(token string) string {
		created := shopper.do("POST /v1/channels", fmt.Sprintf(`{"type":"ntfy","url":"%s/deals","token":%q}`, ntfy.URL, token))
		if strings.Contains(string(created.body), token) {
			t.Error("the access token is shown")
		}
		return "/v1/channels/" + created.is(http.StatusCreated).has(`{"status":"active","disabled_reason":null}`).text("channel_id")
	}
	path := add("tk_wrong")
	shopper.do("POST " + path + "/test").is(http.StatusOK).has(`{"result":"failed"}`)
	if again := add("tk_right"); again != path {
		t.Errorf("the same topic became a second channel, %s", again)
	}
	shopper.do("PATCH "+path, `{"enabled":false}`).is(http.StatusOK).has(`{"status":"disabled"}`)
	shopper.do("POST "+path+"/test").isProblem(http.StatusConflict, "enable it")
	shopper.do("PATCH "+path, `{"enabled":true}`).is(http.StatusOK).has(`{"status":"active"}`)
	for range testsPerHour - 1 {
		shopper.do("POST " + path + "/test").is(http.StatusOK).has(`{"result":"sent","cause":""}`)
	}
	refused := shopper.do("POST " + path + "/test")
	if refused.isProblem(http.StatusTooManyRequests, "test messages"); refused.header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}

	attempts := make(chan *schemas.Attempt, testsPerHour)
	enginetest.Run(t, func(ctx context.Context) error {
		return pipeline.Sink[*schemas.DeliveryEvent]{
			Name: "reader", Input: pipeline.Deliveries,
			Handle: func(_ context.Context, records []pipeline.Record[*schemas.DeliveryEvent]) error {
				for _, record := range records {
					attempts <- record.Event.GetAttempt()
				}
				return nil
			},
		}.Run(ctx, f.Pipeline)
	})
	enginetest.Eventually(t, func() error {
		if len(attempts) < testsPerHour {
			return fmt.Errorf("%d attempts are recorded", len(attempts))
		}
		return nil
	})
	if first := <-attempts; first.GetResult() != schemas.Result_RESULT_FAILED || !strings.Contains(first.GetCause(), "403") {
		t.Errorf("recorded %v", first)
	}
}

func TestPushChannels(t *testing.T) {
	t.Parallel()
	shopper := newFixture(t).user(t, "shopper")
	key := shopper.do("GET /v1/channel-types").is(http.StatusOK).has(`{"types":["webhook","email","ntfy","web_push"]}`).text("vapid_public_key")
	shopper.do("GET /v1/channel-types").is(http.StatusOK).has(`{"vapid_public_key":"` + key + `"}`)

	// Any point on the curve will do as the browser's key.
	subscription := `{"type":"web_push","subscription":{"endpoint":%q,"expirationTime":null,"keys":{"p256dh":%q,"auth":"AAAAAAAAAAAAAAAAAAAAAA"}}}`
	created := shopper.do("POST /v1/channels", fmt.Sprintf(subscription, "https://push.example/1", key)).is(http.StatusCreated)
	if created.has(`{"url":"https://push.example/1"}`); created.fields["secret"] != nil {
		t.Error("the subscription's secret is shown")
	}
	for body, words := range map[string][]string{
		fmt.Sprintf(subscription, "https://push.example/1", "AAAA"):    {"body.subscription.keys"},
		fmt.Sprintf(subscription, shopper.url, key):                    {"allow_private"},
		`{"type":"ntfy","url":"https://ntfy.example"}`:                 {"body.url", "topic"},
		`{"type":"ntfy","url":"https://ntfy.example/a","token":"a b"}`: {"body.token"},
		`{"type":"fcm","token":"a"}`:                                   {"fcm.credentials_file"},
		`{"type":"apns","address":"0a"}`:                               {"give token"},
	} {
		shopper.do("POST /v1/channels", body).isProblem(http.StatusUnprocessableEntity, words...)
	}
}
