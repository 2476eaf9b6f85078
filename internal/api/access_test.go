package api

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/enginetest"
)

// operations lists every route of the OpenAPI document, as "GET /v1/watches/{id}".
func operations(c client) []string {
	var routes []string
	for path, methods := range field[map[string]map[string]json.RawMessage](c.do("GET /v1/openapi.json").is(http.StatusOK), "paths") {
		for method := range methods {
			routes = append(routes, strings.ToUpper(method)+" "+path)
		}
	}
	return routes
}

func TestEveryOperationKeepsUsersApart(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{ClickHouse: openClickHouse(t, enginetest.ClickHouse(t))})
	stranger, admin := f.user(t, "stranger"), f.admin(t)
	const hook, link = `{"type":"webhook","url":"https://hooks.example.com/a"}`, `{"url":"https://shop.example.com/private"}`
	bodies := map[string]string{"POST /v1/channels": hook, "POST /v1/watches": link, "POST /v1/alerts": trip(30, 36, "")}
	adminOnly := map[string]bool{"POST /v1/users": true, "POST /v1/observations": true}

	routes := operations(stranger)
	if len(routes) < 15 {
		t.Fatalf("the document has only %v", routes)
	}
	for i, pattern := range routes {
		pattern = strings.Replace(pattern, "{origin}/{destination}", "LIS/FCO", 1)
		t.Run(pattern, func(t *testing.T) {
			owner := f.user(t, "owner"+strconv.Itoa(i))
			watch := owner.in(t).do("POST /v1/watches", link).is(http.StatusCreated)
			ids := map[string]string{
				"watches": watch.text("watch_id"), "items": watch.text("item_id"),
				"alerts":   owner.in(t).do("POST /v1/alerts", trip(30, 36, "")).is(http.StatusCreated).text("alert_id"),
				"channels": owner.in(t).do("POST /v1/channels", hook).is(http.StatusCreated).text("channel_id"),
			}
			route, body := strings.Replace(pattern, "{id}", ids[strings.Split(pattern, "/")[2]], 1), bodies[pattern]
			if body == "" && strings.HasPrefix(pattern, "P") {
				body = "{}"
			}

			for _, token := range []string{"", "nonsense", owner.token + "x"} {
				refusal := client{t: t, url: f.url, token: token}.do(route, body)
				refusal.isProblem(http.StatusUnauthorized, "token")
				if got := refusal.header.Get("WWW-Authenticate"); got != "Bearer" {
					t.Errorf("WWW-Authenticate is %q", got)
				}
			}
			stranger.in(t).do(route+"?user_id="+owner.id, body).isProblem(http.StatusForbidden, "admin")
			switch {
			case adminOnly[pattern], strings.Contains(pattern, "/v1/stores"):
				stranger.in(t).do(route, body).isProblem(http.StatusForbidden, "admin")
				return
			case route != pattern:
				stranger.in(t).do(route, body).isProblem(http.StatusNotFound)
				admin.in(t).do(route+"?user_id="+stranger.id, body).isProblem(http.StatusNotFound)
				owner.in(t).do(strings.Replace(pattern, "{id}", "abc", 1), body).isProblem(http.StatusNotFound, "abc")
			case strings.HasPrefix(pattern, "GET"):
				if seen := stranger.in(t).do(route).body; bytes.Contains(seen, []byte("example.com")) {
					t.Errorf("a stranger sees %s", seen)
				}
			}
			admin.in(t).do(route+"?user_id=1", body).isProblem(http.StatusNotFound, "user_id")
			if got := admin.in(t).do(route+"?user_id="+owner.id, body); got.status >= http.StatusMultipleChoices {
				t.Errorf("an admin acting for the owner gets %d: %s", got.status, got.body)
			}
		})
	}
}

func TestAdminCreatesForAUser(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	shopper, admin := f.user(t, "shopper"), f.admin(t)
	body := `{"url":"https://shop.example.com/a","user_id":"` + shopper.id + `"}`

	id := admin.do("POST /v1/watches", body).is(http.StatusCreated).text("watch_id")
	shopper.do("GET /v1/watches/" + id).is(http.StatusOK)
	admin.do("GET /v1/watches").is(http.StatusOK).has(`{"watches":[],"next_cursor":null}`)

	shopper.do("POST /v1/watches", body).is(http.StatusCreated)
	shopper.do("POST /v1/watches", `{"url":"https://shop.example.com/a","user_id":`+admin.id+`}`).isProblem(http.StatusForbidden)
	admin.do("POST /v1/watches?user_id="+admin.id, body).isProblem(http.StatusUnprocessableEntity, "user_id", "once")
	admin.do("GET /v1/watches?user_id=shopper").isProblem(http.StatusUnprocessableEntity, "query.user_id", "not an id")
}

func TestUsers(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	admin := f.admin(t)

	created := admin.do("POST /v1/users", `{"name":"shopper"}`).is(http.StatusCreated)
	shopper := client{t: t, url: f.url, token: created.text("token")}
	shopper.do("GET /v1/me").is(http.StatusOK).has(`{"name":"shopper","admin":false,"time_zone":"UTC","user_id":"` + created.text("user_id") + `"}`)
	admin.do("POST /v1/users", `{"name":"Shopper"}`).isProblem(http.StatusConflict, "taken")
	admin.do("POST /v1/users", `{"name":"two words"}`).isProblem(http.StatusUnprocessableEntity, "body.name", "letters")

	shopper.do("PATCH /v1/me", `{"time_zone":"Asia/Kolkata"}`).is(http.StatusOK)
	for _, zone := range []string{"Local", "Mars/Olympus"} {
		shopper.do("PATCH /v1/me", `{"time_zone":"`+zone+`"}`).isProblem(http.StatusUnprocessableEntity, "body.time_zone", "IANA")
	}
	shopper.do("PATCH /v1/me", `{"admin":true}`).isProblem(http.StatusUnprocessableEntity, "body.admin", "unknown field")
	shopper.do("GET /v1/me").is(http.StatusOK).has(`{"admin":false,"time_zone":"Asia/Kolkata"}`)
}
