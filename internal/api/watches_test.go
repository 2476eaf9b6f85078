package api

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

func TestWatchFromCreationToDeletion(t *testing.T) {
	t.Parallel()
	shopper := newFixture(t).user(t, "shopper")
	created := shopper.do("POST /v1/watches", `{"url":"https://Shop.example.com/tv?utm_source=mail","target_price":18499}`).is(http.StatusCreated)
	created.has(`{"url":"https://shop.example.com/tv","store":"shop.example.com","status":"active","target_price":18499,"target_currency":null,
		"current_price":null,"currency":null,"title":null,"check_status":null,"notification_channels":[],"expires_at":null}`)
	watch, item := " /v1/watches/"+created.text("watch_id"), " /v1/items/"+created.text("item_id")
	shopper.do("GET" + item).is(http.StatusOK).has(`{"url":"https://shop.example.com/tv","current_price":null,"checked_at":null}`)

	for _, step := range []struct{ edit, want string }{
		{`{"currency":"inr"}`, `{"target_price":18499,"target_currency":"INR"}`},
		{`{"target_price":99999999999999.9999}`, `{"target_price":99999999999999.9999,"target_currency":"INR"}`},
		{`{"target_price":"0.10","currency":null}`, `{"target_price":0.1,"target_currency":null}`},
		{`{"paused":true,"back_in_stock":true}`, `{"status":"paused","back_in_stock":true,"target_price":0.1}`},
		{`{"expires_at":"2999-01-01T02:00:00+02:00"}`, `{"expires_at":"2999-01-01T00:00:00Z","paused":true}`},
		{`{"notification_channels":["email","webhook","email"]}`, `{"notification_channels":["webhook","email"]}`},
		{`{}`, `{"notification_channels":["webhook","email"],"expires_at":"2999-01-01T00:00:00Z"}`},
		{`{"target_price":null,"expires_at":null,"notification_channels":null,"paused":false}`,
			`{"target_price":null,"expires_at":null,"notification_channels":[],"status":"active"}`},
	} {
		shopper.do("PATCH"+watch, step.edit).is(http.StatusOK).has(step.want)
		shopper.do("GET" + watch).is(http.StatusOK).has(step.want)
	}
	shopper.do("PATCH"+watch, `{"url":"https://shop.example.com/other"}`).isProblem(http.StatusUnprocessableEntity, "body.url")

	shopper.do("DELETE" + watch).is(http.StatusNoContent)
	for _, route := range []string{"GET" + watch, "PATCH" + watch, "DELETE" + watch, "GET" + item} {
		shopper.do(route, "{}").isProblem(http.StatusNotFound)
	}
}

func TestBadWatchesNameTheFieldAndTheFix(t *testing.T) {
	t.Parallel()
	shopper := newFixture(t).user(t, "shopper")
	const link = `"url":"https://shop.example.com/a",`
	for _, test := range []struct{ fields, location, fix string }{
		{``, "url", "exactly one"},
		{link + `"item_id":"1"`, "url", "exactly one"},
		{`"url":"ftp://shop.example.com/a"`, "url", "http"},
		{`"url":"` + shopper.url + `/a"`, "url", "allow_private"},
		{`"item_id":"1"`, "item_id", "give the url"},
		{`"item_id":"tv"`, "item_id", "not an id"},
		{`"store":"corner"`, "sku", "missing"},
		{link + `"target_price":0`, "target_price", "at least"},
		{link + `"target_price":-5`, "target_price", "at least"},
		{link + `"target_price":""`, "target_price", "such as 19.99"},
		{link + `"target_price":"18,499"`, "target_price", "such as 19.99"},
		{link + `"target_price":true`, "target_price", "such as 19.99"},
		{link + `"target_price":100000000000000`, "target_price", "at most 14 digits"},
		{link + `"target_price":5,"currency":"euro"`, "currency", "ISO 4217"},
		{link + `"currency":"EUR"`, "currency", "target_price"},
		{link + `"notification_channels":["fax"]`, "notification_channels[0]", "webhook, email"},
		{link + `"expires_at":"2020-01-01T00:00:00Z"`, "expires_at", "future"},
		{link + `"expires_at":"tomorrow"`, "expires_at", "RFC 3339"},
		{link + `"expires_at":"9999-12-31T23:00:00-10:00"`, "expires_at", "null for never"},
		{link + `"paused":"yes"`, "paused", "boolean"},
		{link + `"target":5`, "target", "unknown field"},
	} {
		refusal := shopper.do("POST /v1/watches", "{"+test.fields+"}").isProblem(http.StatusUnprocessableEntity, test.fix)
		refusal.list("errors")[0].has(`{"location":"body.` + test.location + `"}`)
	}
	shopper.do("GET /v1/watches").is(http.StatusOK).has(`{"watches":[]}`)
}

func TestPrivateLinksWhenAllowed(t *testing.T) {
	t.Parallel()
	shopper := newFixture(t, allowPrivate).user(t, "shopper")
	shopper.do("POST /v1/watches", `{"url":"`+shopper.url+`/a"}`).is(http.StatusCreated)
}

func TestAnItemIDDoesNotRevealALink(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	owner, stranger, admin := f.user(t, "owner"), f.user(t, "stranger"), f.admin(t)

	linked := `{"item_id":"` + owner.do("POST /v1/watches", `{"url":"https://shop.example.com/private"}`).is(http.StatusCreated).text("item_id") + `"}`
	stranger.do("POST /v1/watches", linked).isProblem(http.StatusUnprocessableEntity, "item_id")
	for _, allowed := range []client{owner, admin} {
		allowed.do("POST /v1/watches", linked).is(http.StatusCreated).has(`{"url":"https://shop.example.com/private"}`)
	}

	id := ident.Format(ident.SKU("corner", "42"))
	want := `{"item_id":"` + id + `","store":"corner","sku":"42","url":null}`
	owner.do("POST /v1/watches", `{"store":" corner ","sku":42}`).is(http.StatusCreated).has(want)
	stranger.do("POST /v1/watches", `{"item_id":`+id+`}`).is(http.StatusCreated).has(want)
}

func TestWatchesArePagedAndLimited(t *testing.T) {
	t.Parallel()
	shopper := newFixture(t, func(o *Options) { o.Config.Limits.WatchesPerUser = 5 }).user(t, "shopper")
	create := func(page int) response {
		return shopper.do("POST /v1/watches", fmt.Sprintf(`{"url":"https://shop.example.com/%d"}`, page))
	}
	var ids []string
	for page := range 5 {
		ids = append(ids, create(page%4).is(http.StatusCreated).text("watch_id"))
	}
	create(5).isProblem(http.StatusUnprocessableEntity, "limits.watches_per_user")
	slices.Sort(ids)
	if got := slices.Sorted(slices.Values(shopper.listAll("GET /v1/watches?limit=2", "watches", "watch_id"))); !slices.Equal(got, ids) {
		t.Errorf("listed %v, want %v", got, ids)
	}
	shopper.do("DELETE /v1/watches/" + ids[0]).is(http.StatusNoContent)
	create(5).is(http.StatusCreated)
}

func TestAnExpiredWatchCanBeRenewed(t *testing.T) {
	t.Parallel()
	shopper := newFixture(t).user(t, "shopper")
	soon := time.Now().Add(2 * time.Second).Format(time.RFC3339Nano)
	watch := " /v1/watches/" + shopper.do("POST /v1/watches", `{"url":"https://shop.example.com/a","expires_at":"`+soon+`"}`).is(http.StatusCreated).text("watch_id")
	enginetest.Eventually(t, func() error { return shopper.do("GET" + watch).is(http.StatusOK).compare(`{"status":"expired"}`) })
	shopper.do("PATCH"+watch, `{"target_price":5}`).is(http.StatusOK).has(`{"status":"expired"}`)
	shopper.do("PATCH"+watch, `{"expires_at":null}`).is(http.StatusOK).has(`{"status":"active"}`)
}

func TestConcurrentEditsAllHold(t *testing.T) {
	t.Parallel()
	shopper := newFixture(t).user(t, "shopper")
	watch := " /v1/watches/" + shopper.do("POST /v1/watches", `{"url":"https://shop.example.com/a"}`).is(http.StatusCreated).text("watch_id")
	edits := []string{`{"paused":true}`, `{"target_price":5}`, `{"back_in_stock":true}`, `{"notification_channels":["email"]}`}
	var requests sync.WaitGroup
	for _, edit := range edits {
		requests.Go(func() { shopper.do("PATCH"+watch, edit) })
	}
	requests.Wait()
	for _, edit := range edits {
		shopper.do("GET" + watch).is(http.StatusOK).has(edit)
	}
}
