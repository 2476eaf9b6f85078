package api

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

func (c client) holding(token string) client { return client{t: c.t, url: c.url, token: token} }

// session returns a client that holds a new session's token, and so can open another with it.
func (c client) session() client {
	c.t.Helper()
	_, cookie := c.signIn()
	return c.holding(cookie.Value)
}

func (c client) anotherToken() client {
	c.t.Helper()
	return c.holding(c.do("POST /v1/tokens").is(http.StatusCreated).text("token"))
}

// issued returns a client with a token that is like the one given, and later than all before it.
func issued(t *testing.T, p *pipeline.Pipeline, owner client, like *schemas.Token) client {
	t.Helper()
	time.Sleep(2 * time.Millisecond)
	like.UserId = catalog.UserID("shopper")
	token, _, err := catalog.NewWriter(p).Issue(t.Context(), like)
	if err != nil {
		t.Fatal(err)
	}
	return owner.holding(token)
}

func recordOf(t *testing.T, p *pipeline.Pipeline, holder client) *schemas.Token {
	t.Helper()
	_, record, err := catalog.New(p.Redis()).Identify(t.Context(), holder.token)
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func revocationOf(t *testing.T, p *pipeline.Pipeline, holder client) string {
	t.Helper()
	return "DELETE /v1/tokens/" + ident.Format(catalog.TokenID(recordOf(t, p, holder)))
}

func expectStatus(status int, clients ...client) {
	for _, c := range clients {
		c.t.Helper()
		c.do("GET /v1/me").is(status)
	}
}

func inAnHour() int64 { return time.Now().Add(time.Hour).UnixMilli() }

func TestRevokingATokenEndsTheSessionsThatItOpened(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	shopper := f.user(t, "shopper")
	unrelated := shopper.session()
	for _, opener := range []client{
		shopper.anotherToken(),
		issued(t, f.Pipeline, shopper, &schemas.Token{Name: "Sign-in link", ExpiresAtMs: inAnHour()}),
		shopper.session(),
	} {
		first := opener.session()
		second := first.session()
		replacement := opener.anotherToken()
		shopper.do(revocationOf(t, f.Pipeline, opener)).is(http.StatusNoContent)
		expectStatus(http.StatusUnauthorized, opener, first, second)
		expectStatus(http.StatusOK, shopper, unrelated, replacement)
	}
	if left := shopper.do("GET /v1/tokens").is(http.StatusOK).list("tokens"); len(left) != 5 {
		t.Errorf("%d tokens are listed, want the first, its session and three replacements", len(left))
	}
}

func TestASessionThatIsRenewedManyTimesStillEndsWithItsToken(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	shopper := f.user(t, "shopper")
	phone := shopper.anotherToken()
	browser := phone
	for range 2 * catalog.MaxTokens {
		browser = browser.session()
	}
	if openers := len(recordOf(t, f.Pipeline, browser).GetOpenedBy()); openers > catalog.MaxTokens+1 {
		t.Errorf("the session names %d openers", openers)
	}
	shopper.do(revocationOf(t, f.Pipeline, phone)).is(http.StatusNoContent)
	expectStatus(http.StatusUnauthorized, browser)
}

func TestASessionOutlivesALinkThatIsDisplaced(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	shopper := f.user(t, "shopper")
	link := issued(t, f.Pipeline, shopper, &schemas.Token{ExpiresAtMs: inAnHour()})
	var browser client
	for range catalog.MaxTokens + 1 {
		browser = link.session()
	}
	shopper.session()
	expectStatus(http.StatusUnauthorized, link)
	expectStatus(http.StatusOK, browser)
}

func TestASessionThatNamesNoOpenerEndsWithAnyOlderToken(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	shopper := f.user(t, "shopper")
	older := shopper.anotherToken()
	stored := issued(t, f.Pipeline, shopper, &schemas.Token{Session: true, ExpiresAtMs: inAnHour()})
	renewed := stored.session()
	newer := issued(t, f.Pipeline, shopper, &schemas.Token{})

	shopper.do(revocationOf(t, f.Pipeline, newer)).is(http.StatusNoContent)
	expectStatus(http.StatusOK, stored, renewed)
	shopper.do(revocationOf(t, f.Pipeline, older)).is(http.StatusNoContent)
	expectStatus(http.StatusUnauthorized, stored, renewed)
}

func TestSigningInDuringARevocationLeavesNoSession(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	shopper := f.user(t, "shopper")
	writer := catalog.NewWriter(f.Pipeline)
	for range 20 {
		phone := shopper.anotherToken()
		record, revocation := recordOf(t, f.Pipeline, phone), revocationOf(t, f.Pipeline, phone)
		var browsers sync.WaitGroup
		for range 3 {
			browsers.Go(func() {
				for err := error(nil); err == nil; {
					_, err = writer.OpenSession(t.Context(), record, time.Hour)
				}
			})
		}
		shopper.do(revocation).is(http.StatusNoContent)
		browsers.Wait()
		if listing := shopper.do("GET /v1/tokens"); strings.Contains(string(listing.body), `"session":true`) {
			t.Fatalf("a session is left: %s", listing.body)
		}
	}
}

func TestSessionsKeepTheirOpenerWhenRedisIsRebuilt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	shopper := f.user(t, "shopper")
	phone, tablet := shopper.anotherToken(), shopper.anotherToken()
	onPhone, onTablet, unrelated := phone.session(), tablet.session(), shopper.session()
	shopper.do(revocationOf(t, f.Pipeline, phone)).is(http.StatusNoContent)

	ctx := t.Context()
	if err := f.Pipeline.Redis().FlushAll(ctx).Err(); err != nil {
		t.Fatal(err)
	}
	apply := func(records []pipeline.Record[*schemas.UserEvent]) error {
		var events []catalog.Versioned[*schemas.UserEvent]
		for _, record := range records {
			events = append(events, catalog.Versioned[*schemas.UserEvent]{Event: record.Event, Version: record.Offset})
		}
		_, err := catalog.New(f.Pipeline.Redis()).ApplyUsers(ctx, events)
		return err
	}
	if err := pipeline.Users.Replay(ctx, f.Pipeline, pipeline.AtEnd(), apply); err != nil {
		t.Fatal(err)
	}
	expectStatus(http.StatusUnauthorized, onPhone)
	shopper.do(revocationOf(t, f.Pipeline, tablet)).is(http.StatusNoContent)
	expectStatus(http.StatusUnauthorized, onTablet)
	expectStatus(http.StatusOK, unrelated)
}
