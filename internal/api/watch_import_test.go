package api

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	chgo "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/pricetide/pricetide/internal/test/enginetest"
)

func TestImportGivesAResultForEachRow(t *testing.T) {
	t.Parallel()
	shopper := newFixture(t, func(o *Options) { o.Config.Limits.WatchesPerUser = 3 }).user(t, "shopper")
	old := shopper.do("POST /v1/watches", `{"url":"https://shop.example.com/old"}`).is(http.StatusCreated).text("watch_id")
	report := shopper.do("POST /v1/watches/import", `My list
Link;Target;Price
https://shop.example.com/a;19,99 €;25
https://shop.example.com/a?utm_source=mail
https://shop.example.com/old
ftp://shop.example.com/b
https://shop.example.com/b;0
https://shop.example.com/b
https://shop.example.com/c
`).is(http.StatusOK).has(`{"ignored_columns":["Price"]}`)
	results := report.list("results")
	for i, want := range []string{"added ", "exists ", "exists ", "refused url:", "refused target_price:", "added ", "refused a user has at most 3"} {
		if got := results[i].text("status") + " " + results[i].text("error"); !strings.HasPrefix(got, want) || field[int](results[i], "row") != i+3 {
			t.Errorf("line %d: %q, want %q", i+3, got, want)
		}
	}
	results[2].has(`{"watch_id":"` + old + `"}`)
	shopper.do("GET /v1/watches/" + results[0].text("watch_id")).is(http.StatusOK).has(`{"target_price":19.99,"target_currency":"EUR"}`)

	shopper.do("POST /v1/watches/import", "url\n").isProblem(http.StatusUnprocessableEntity, "no rows")
	shopper.do("POST /v1/watches/import", strings.Repeat("x", maxListBytes+1)).isProblem(http.StatusRequestEntityTooLarge)
}

func TestAnExportImportsAsItWas(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first, second := f.user(t, "first"), f.user(t, "second")
	for _, body := range []string{
		`{"url":"https://shop.example.com/a,b","target_price":1.234,"currency":"KWD","paused":true,"expires_at":"2999-01-01T10:00:00Z"}`,
		`{"url":"https://shop.example.com/a","selector":"p, .price","back_in_stock":true,"notification_channels":["email","webhook"]}`,
		`{"store":"corner","sku":"=1+1"}`,
	} {
		first.do("POST /v1/watches", body).is(http.StatusCreated)
	}
	exported := string(first.do("GET /v1/watches/export").body)
	if !strings.Contains(exported, ",'=1+1,") {
		t.Errorf("a formula is not guarded in:\n%s", exported)
	}
	second.do("POST /v1/watches/import", exported).is(http.StatusOK)
	for _, key := range []string{"item_id", "target_price", "target_currency", "paused", "back_in_stock", "expires_at", "notification_channels"} {
		want, got := first.listAll("GET /v1/watches?limit=9", "watches", key), second.listAll("GET /v1/watches?limit=9", "watches", key)
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s: %v, want %v", key, got, want)
		}
	}
}

func TestTheLongestListIsImportedExportedAndDeleted(t *testing.T) {
	t.Parallel()
	shopper := newFixture(t).user(t, "shopper")
	var list strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&list, "https://shop.example.com/%d 19.99\n", i)
	}
	shopper.do("POST /v1/watches/import", list.String(), "https://shop.example.com/more").isProblem(http.StatusUnprocessableEntity, "split")
	shopper.do("POST /v1/watches/import", list.String()).is(http.StatusOK)
	if got := strings.Count(string(shopper.do("GET /v1/watches/export").body), ",19.99,"); got != 10_000 {
		t.Errorf("the export has %d watches", got)
	}
	shopper.do("DELETE /v1/me").is(http.StatusNoContent)
}

func TestSparklines(t *testing.T) {
	t.Parallel()
	database := enginetest.ClickHouse(t)
	f := newFixture(t, withClickHouse(t, database))
	shopper := f.user(t, "shopper")
	id := shopper.do("POST /v1/watches", `{"url":"https://shop.example.com/a"}`).is(http.StatusCreated).text("item_id")
	conn := chgo.OpenDB(database)
	defer conn.Close()
	today := time.Now().UTC()
	for back, code := range map[int]string{1: "EUR", 2: "USD", 40: "EUR"} {
		_, err := conn.ExecContext(t.Context(), fmt.Sprintf("INSERT INTO internal_days (item_id, day, currency, close) SELECT %s, '%s', '%s', 185000",
			id, today.AddDate(0, 0, -back).Format(time.DateOnly), code))
		if err != nil {
			t.Fatal(err)
		}
	}
	shopper.do("GET /v1/sparklines?item_ids=7," + id).is(http.StatusOK).
		has(`{"sparklines":[{"item_id":"` + id + `","currency":"EUR","closes":[` + strings.Repeat("null,", 28) + `18.50,null]}]}`)
	f.user(t, "stranger").do("GET /v1/sparklines?item_ids=" + id).is(http.StatusOK).has(`{"sparklines":[]}`)
	shopper.do("GET /v1/sparklines?item_ids="+strings.Repeat("7,", 100)+"7").isProblem(http.StatusUnprocessableEntity, "item_ids")
}
