package api

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestChannels(t *testing.T) {
	t.Parallel()
	shopper := newFixture(t).user(t, "shopper")

	hook := shopper.do("POST /v1/channels", `{"type":"webhook","url":"https://hooks.example.com/a"}`).is(http.StatusCreated)
	mail := shopper.do("POST /v1/channels", `{"type":"email","address":"shopper@example.com"}`).is(http.StatusCreated)
	mail.has(`{"type":"email","address":"shopper@example.com"}`)
	secret := hook.text("secret")
	if !strings.HasPrefix(secret, "whsec_") || mail.fields["secret"] != nil {
		t.Errorf("secrets: %q for the webhook, %s for email", secret, mail.fields["secret"])
	}
	if list := shopper.do("GET /v1/channels"); bytes.Contains(list.body, []byte(secret)) {
		t.Error("the secret is shown again")
	}
	ids := shopper.listAll("GET /v1/channels?limit=1", "channels", "channel_id")
	if len(ids) != 2 || !slices.Contains(ids, hook.text("channel_id")) || !slices.Contains(ids, mail.text("channel_id")) {
		t.Errorf("listed %v", ids)
	}

	shopper.do("DELETE /v1/channels/" + ids[0]).is(http.StatusNoContent)
	shopper.do("DELETE /v1/channels/" + ids[0]).isProblem(http.StatusNotFound)
	if left := shopper.listAll("GET /v1/channels?limit=1", "channels", "channel_id"); !slices.Equal(left, ids[1:]) {
		t.Errorf("left %v, want %v", left, ids[1:])
	}

	for body, words := range map[string][]string{
		`{}`:                 {"type"},
		`{"type":"pigeon"}`:  {"body.type", "webhook, email"},
		`{"type":"webhook"}`: {"body.url", "missing"},
		`{"type":"webhook","url":"ftp://example.com/a"}`:      {"body.url"},
		`{"type":"webhook","url":"` + shopper.url + `/hook"}`: {"body.url", "allow_private"},
		`{"type":"email","url":"https://example.com"}`:        {"body.url", "give address"},
		`{"type":"email","address":"shopper"}`:                {"body.address"},
	} {
		shopper.do("POST /v1/channels", body).isProblem(http.StatusUnprocessableEntity, words...)
	}
}

func TestChannelLimitHoldsUnderConcurrentRequests(t *testing.T) {
	t.Parallel()
	shopper := newFixture(t, func(o *Options) { o.Config.Limits.ChannelsPerUser = 2 }).user(t, "shopper")
	const body = `{"type":"email","address":"shopper@example.com"}`
	var requests sync.WaitGroup
	for range 8 {
		requests.Go(func() { shopper.do("POST /v1/channels", body) })
	}
	requests.Wait()
	shopper.do("POST /v1/channels", body).isProblem(http.StatusUnprocessableEntity, "limits.channels_per_user")
	if got := shopper.do("GET /v1/channels").is(http.StatusOK).list("channels"); len(got) != 2 {
		t.Errorf("%d channels, want 2", len(got))
	}
}
