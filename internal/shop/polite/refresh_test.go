package polite

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/base/netguard"
)

func refresh(content string) http.HandlerFunc {
	return text(`<html><head><META HTTP-EQUIV="Refresh" content="` + content + `"></head>stub`)
}

func TestWhichRefreshesAreFollowed(t *testing.T) {
	for name, test := range map[string]struct {
		page http.HandlerFunc
		want string
	}{
		"instant":     {refresh("0;url=/b?x=1&amp;y=2"), "/b?x=1&y=2#blue"},
		"quoted":      {refresh(" 1 ; URL = 'b' "), "/b#blue"},
		"bare":        {refresh("0.0, /b"), "/b#blue"},
		"header":      {withHeader(http.StatusOK, "Refresh", "0; url=/b"), "/b#blue"},
		"large":       {text(`<meta http-equiv=refresh content="0;url=/b">` + strings.Repeat(" ", 3<<20)), "/b#blue"},
		"delayed":     {refresh("10;url=/b"), "/a#blue"},
		"reload":      {refresh("0"), "/a#blue"},
		"to itself":   {refresh("0;url=/a#top"), "/a#blue"},
		"to an app":   {refresh("0;url=shopapp://item/1"), "/a#blue"},
		"in noscript": {text(`<noscript><meta http-equiv="refresh" content="0;url=/b"></noscript>`), "/a#blue"},
		"in comment":  {text(`<!--[if IE]><meta http-equiv="refresh" content="0;url=/b"><![endif]-->`), "/a#blue"},
		"bot check":   {withHeader(http.StatusForbidden, "Refresh", "0; url=/b"), "/a#blue"},
	} {
		shop := newShop(t, pages{"/a": test.page})
		if got := mustGet(t, quickClient(), Request{URL: shop.URL + "/a#blue"}).URL; got != shop.URL+test.want {
			t.Errorf("%s: ended at %s, want %s", name, got, test.want)
		}
	}
}

func TestARefreshAnswersToTheStoreThatItLeadsTo(t *testing.T) {
	other := newShop(t, pages{
		"/robots.txt": text("User-agent: *\nDisallow: /private"),
		"/busy":       withHeader(http.StatusTooManyRequests, "Retry-After", "60"),
	})
	shop := newShop(t, pages{
		"/p": refresh("0;url=" + other.URL + "/p"), "/private": refresh("0;url=" + other.URL + "/private"),
		"/busy": refresh("0;url=" + other.URL + "/busy"),
	})
	client := quickClient()

	mustGet(t, client, Request{URL: shop.URL + "/p", StoreHeader: http.Header{"X-Key": {"secret"}}})
	if got := other.log()[1].header.Get("X-Key"); got != "" {
		t.Errorf("the other store was sent the key %q", got)
	}
	if err := get(t, client, shop.URL+"/private"); !errors.Is(err, ErrDisallowed) {
		t.Errorf("got %v", err)
	}
	wantBusy(t, get(t, client, shop.URL+"/busy"), http.StatusTooManyRequests)
	err := get(t, client, shop.URL+"/p")
	if busy, isBusy := errors.AsType[*BusyError](err); !isBusy || !busy.Elsewhere {
		t.Errorf("while the other store is paused, got %v", err)
	}
	other.wantPaths(t, "/robots.txt", "/p", "/busy")
}

func TestARefreshToAPrivateAddressIsRefused(t *testing.T) {
	private := newShop(t, nil)
	shop := newShop(t, pages{"/p": refresh("0;url=" + private.URL + "/p")})
	client := New(Options{Rate: 1000})
	// Every connection goes to the shop, which so passes for a public one.
	client.transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, shop.store())
	}
	if err := get(t, client, "http://shop.example/p"); !errors.Is(err, netguard.ErrPrivate) {
		t.Errorf("got %v", err)
	}
	shop.wantPaths(t, "/robots.txt", "/p")
}

func TestRefreshesAndRedirectsShareOneLimit(t *testing.T) {
	shop := newShop(t, pages{"/a": refresh("0;url=/b"), "/b": redirect("/a")})
	if err := get(t, quickClient(), shop.URL+"/a"); !errors.Is(err, errTooManyRedirects) {
		t.Errorf("got %v", err)
	}
	if got := len(shop.log()) - 1; got != maxRedirects+1 {
		t.Errorf("%d pages were requested", got)
	}
}

func TestValidatorsGoOnlyToThePageThatGaveThem(t *testing.T) {
	shop := newShop(t, pages{"/a": refresh("0;url=/b")})
	mustGet(t, quickClient(), Request{URL: shop.URL + "/a", ETag: `"b"`, ValidAt: shop.URL + "/b"})
	stub, page := shop.log()[1].header.Get("If-None-Match"), shop.log()[2].header.Get("If-None-Match")
	if stub != "" || page != `"b"` {
		t.Errorf("the first hop was sent %q, and the second %q", stub, page)
	}
}
