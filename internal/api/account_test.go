package api

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

// signIn returns a browser that holds only the session's cookie.
func (c client) signIn() (client, *http.Cookie) {
	c.t.Helper()
	browser := client{t: c.t, url: c.url}
	answer := browser.do("POST /v1/session", `{"token":"`+c.token+`"}`)
	answer.is(http.StatusCreated)
	cookie, err := http.ParseSetCookie(answer.header.Get("Set-Cookie"))
	if err != nil {
		c.t.Fatal(err)
	}
	return browser.with("Cookie", cookie.Name+"="+cookie.Value), cookie
}

func TestSessions(t *testing.T) {
	t.Parallel()
	f := newFixture(t, func(o *Options) { o.Config.PublicURL = "https://prices.example.com" })
	shopper := f.user(t, "shopper")
	browser, cookie := shopper.signIn()
	if !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteStrictMode || cookie.Value == shopper.token {
		t.Errorf("the cookie is %v", cookie)
	}
	browser.with("Origin", "https://prices.example.com").do("PATCH /v1/me", `{"hourly":true}`).is(http.StatusOK)
	for name, value := range map[string]string{"Origin": "https://other.example.com", "Sec-Fetch-Site": "same-site"} {
		browser.with(name, value).do("DELETE /v1/me").isProblem(http.StatusForbidden, "own page")
		shopper.with(name, value).do("POST /v1/session", `{"token":"`+shopper.token+`"}`).isProblem(http.StatusForbidden, "own page")
		shopper.with(name, value).do("PATCH /v1/me", `{}`).is(http.StatusOK)
	}
	browser.do("POST /v1/session", `{"token":"nonsense"}`).isProblem(http.StatusUnauthorized, "user link")
	browser.do("DELETE /v1/session").is(http.StatusNoContent)
	browser.do("GET /v1/me").isProblem(http.StatusUnauthorized)
	shopper.do("DELETE /v1/session").is(http.StatusNoContent)

	oldest, _ := shopper.signIn()
	time.Sleep(2 * time.Millisecond) // So that it is the first to expire.
	for range catalog.MaxTokens {
		browser, _ = shopper.signIn()
	}
	oldest.do("GET /v1/me").isProblem(http.StatusUnauthorized)
	browser.do("GET /v1/me").is(http.StatusOK)

	expired, _, err := catalog.NewWriter(f.Pipeline).Issue(t.Context(), &schemas.Token{UserId: catalog.UserID("shopper"), ExpiresAtMs: 1})
	if err != nil {
		t.Fatal(err)
	}
	browser.do("POST /v1/session", `{"token":"`+expired+`"}`).isProblem(http.StatusUnauthorized, "expired")
}

func TestTokens(t *testing.T) {
	t.Parallel()
	shopper := newFixture(t).user(t, "shopper")
	created := shopper.do("POST /v1/tokens", `{"name":"phone"}`).is(http.StatusCreated)
	phone := client{t: t, url: shopper.url, token: created.text("token")}
	listing := phone.do("GET /v1/tokens")
	listing.is(http.StatusOK).list("tokens")[1].has(`{"name":"phone","current":true,"session":false,"expires_at":null}`)
	if strings.Contains(string(listing.body), phone.token) {
		t.Error("the list gives a token away")
	}
	shopper.do("DELETE /v1/tokens/" + created.text("token_id")).is(http.StatusNoContent)
	phone.do("GET /v1/me").isProblem(http.StatusUnauthorized, "revoked")

	for range catalog.MaxTokens - 1 {
		shopper.do("POST /v1/tokens").is(http.StatusCreated)
	}
	shopper.do("POST /v1/tokens").isProblem(http.StatusUnprocessableEntity, "revoke one")
	shopper.signIn()
}

func TestQuietHours(t *testing.T) {
	t.Parallel()
	shopper := newFixture(t).user(t, "shopper")
	shopper.do("PATCH /v1/me", `{"quiet_hours":{"from":"22:30","to":"7:00"}}`).is(http.StatusOK)
	shopper.do("PATCH /v1/me", `{"hourly":true}`).is(http.StatusOK).has(`{"quiet_hours":{"from":"22:30","to":"07:00"},"hourly":true}`)
	shopper.do("PATCH /v1/me", `{"quiet_hours":{"from":"10pm","to":"07:00"}}`).isProblem(http.StatusUnprocessableEntity, "quiet_hours.from", "23:59")
	shopper.do("PATCH /v1/me", `{"quiet_hours":{"from":"07:00","to":"07:00"}}`).isProblem(http.StatusUnprocessableEntity, "different")
	shopper.do("PATCH /v1/me", `{"quiet_hours":null}`).is(http.StatusOK).has(`{"quiet_hours":null,"hourly":true}`)
}

func TestDeletingAnAccount(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	shopper, other := f.user(t, "shopper"), f.user(t, "other")
	for _, c := range []client{shopper, other} {
		c.do("POST /v1/watches", `{"url":"https://shop.example.com/a"}`).is(http.StatusCreated)
		c.do("POST /v1/alerts", trip(30, 36, "")).is(http.StatusCreated)
		c.do("POST /v1/channels", `{"type":"webhook","url":"https://hooks.example.com/`+c.id+`"}`).is(http.StatusCreated)
	}
	shopper.do("DELETE /v1/me").is(http.StatusNoContent)
	shopper.do("GET /v1/me").isProblem(http.StatusUnauthorized)

	ctx, redis := t.Context(), f.Pipeline.Redis()
	for name, want := range map[string]int{"shopper": 0, "other": 2} {
		if got, err := catalog.New(redis).CountWatches(ctx, catalog.UserID(name)); err != nil || got != want {
			t.Errorf("%s has %d watches (%v), want %d", name, got, err, want)
		}
	}
	var stored strings.Builder
	for _, key := range redis.Keys(ctx, "pt:*").Val() {
		stored.WriteString(redis.Get(ctx, key).Val())
	}
	if all := stored.String(); strings.Contains(all, "example.com/"+shopper.id) || !strings.Contains(all, "example.com/"+other.id) {
		t.Error("Redis should hold the other user's address alone")
	}
}

func TestRequestsAreLimitedForEachUser(t *testing.T) {
	t.Parallel()
	f := newFixture(t, func(o *Options) { o.Config.Limits.RequestsPerMinute = 2 })
	shopper, admin := f.user(t, "shopper"), f.admin(t)
	for range 2 {
		shopper.do("GET /v1/me").is(http.StatusOK)
		admin.do("GET /v1/me").is(http.StatusOK)
	}
	for _, refusal := range []response{shopper.do("GET /v1/me"), shopper.do("POST /v1/session", `{"token":"`+shopper.token+`"}`)} {
		wait := refusal.header.Get("Retry-After")
		refusal.isProblem(http.StatusTooManyRequests, "limits.requests_per_minute", "try again in "+wait+" s")
		if seconds, _ := strconv.Atoi(wait); seconds < 1 || seconds > 60 {
			t.Errorf("%s: Retry-After is %q, want 1 to 60", refusal.route, wait)
		}
	}
	admin.do("GET /v1/me").is(http.StatusOK)
	f.user(t, "other").do("GET /v1/me").is(http.StatusOK)
}
