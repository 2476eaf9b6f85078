package api

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/test/enginetest"
)

func TestRefusalsAreProblems(t *testing.T) {
	t.Parallel()
	shopper := newFixture(t).user(t, "shopper")
	var unknownFields strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&unknownFields, `"f%d":"echo",`, i)
	}
	for _, test := range []struct {
		name, route, body string
		status            int
		words             string
	}{
		{"unknown route", "GET /v1/watch", "", 404, "openapi.json"},
		{"no docs page", "GET /docs", "", 404, "no route"},
		{"wrong method", "PUT /v1/watches/1", "{}", 405, "use GET, PATCH, DELETE"},
		{"no body", "POST /v1/watches", "", 400, "body is required"},
		{"broken JSON", "POST /v1/watches", `{"url":"echo`, 400, "not valid JSON"},
		{"deep JSON", "POST /v1/watches", strings.Repeat("[", 20_000), 400, "depth"},
		{"not an object", "POST /v1/watches", `["echo"]`, 422, "expected object"},
		{"large body", "POST /v1/watches", strings.Repeat(" ", maxBodyBytes+1), 413, "65536"},
		{"many faults", "POST /v1/watches", "{" + unknownFields.String() + `"url":"echo"}`, 422, "unknown field"},
		{"unknown parameter", "GET /v1/watches?page=2", "", 422, "query.page: unknown parameter"},
		{"limit too high", "GET /v1/watches?limit=1001", "", 422, "query.limit: expected number <= 1000"},
		{"limit of zero", "GET /v1/channels?limit=0", "", 422, "query.limit"},
		{"limit in words", "GET /v1/watches?limit=ten", "", 422, "whole number"},
		{"cursor of watches", "GET /v1/watches?cursor=x", "", 422, "query.cursor"},
		{"cursor of channels", "GET /v1/channels?cursor=x", "", 422, "query.cursor"},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := shopper.in(t).do(test.route, test.body)
			got.isProblem(test.status, test.words)
			if bytes.Contains(got.body, []byte("echo")) || len(got.body) > 8<<10 {
				t.Errorf("the problem repeats the request: %.300s", got.body)
			}
		})
	}
}

func TestDocumentIsPublicAndSelfContained(t *testing.T) {
	t.Parallel()
	anyone := client{t: t, url: newFixture(t).url}
	document := anyone.do("GET /v1/openapi.json")
	document.is(http.StatusOK).has(`{"openapi":"3.1.0"}`)
	if !bytes.Equal(document.body, anyone.do("GET /openapi.json").body) {
		t.Error("the two copies differ")
	}
	for _, unwanted := range []string{"$schema", `"type":""`, `["","null"]`} {
		if bytes.Contains(document.body, []byte(unwanted)) {
			t.Errorf("the document has %s", unwanted)
		}
	}
}

func TestOutagesAreNamedWithoutDetails(t *testing.T) {
	t.Parallel()
	f := newFixture(t, withClickHouse(t, enginetest.ClickHouse(t)))
	admin := f.admin(t)
	unavailable := func(got response, name dependency) {
		t.Helper()
		got.isProblem(http.StatusServiceUnavailable).has(fmt.Sprintf(`{"detail":"%s is unavailable: try again shortly"}`, name))
		if got.header.Get("Retry-After") == "" {
			t.Error("no Retry-After")
		}
	}

	_ = f.ClickHouse.Close()
	watch := admin.do("POST /v1/watches", `{"url":"https://shop.example.com/a"}`).is(http.StatusCreated)
	unavailable(admin.do("GET /v1/items/"+watch.text("item_id")+"/history"), clickHouseServer)
	unavailable(admin.do("GET /v1/notifications"), clickHouseServer)

	f.Pipeline.Close()
	unavailable(admin.do("POST /v1/watches", `{"url":"https://shop.example.com/b"}`), brokerOrRedis)
	unavailable(admin.do("POST /v1/observations", `[{"store":"s","sku":"1","price":1,"currency":"USD"}]`), brokerServer)
	admin.do("GET /v1/watches/" + watch.text("watch_id")).is(http.StatusOK)

	_ = f.Pipeline.Redis().Close()
	unavailable(admin.do("GET /v1/me"), redisServer)
}
