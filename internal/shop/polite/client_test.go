package polite

import (
	"compress/gzip"
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/netguard"
)

func TestRequestHeaders(t *testing.T) {
	shop := newShop(t, pages{"/p": status(http.StatusNotModified)})
	client := New(Options{Rate: 1000, AllowPrivate: true, UserAgent: "ExampleBot/1"})
	const date = "Mon, 02 Jan 2006 15:04:05 GMT"
	response := mustGet(t, client, Request{URL: shop.URL + "/p", ETag: `"v1"`, LastModified: date, Fresh: true})
	if response.Status != http.StatusNotModified {
		t.Errorf("status %d", response.Status)
	}
	robots, page := shop.log()[0], shop.log()[1]
	for name, want := range map[string]string{
		"If-None-Match": `"v1"`, "If-Modified-Since": date, "Cache-Control": "no-cache", "User-Agent": "ExampleBot/1 pricetide",
	} {
		if got := page.header.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if robots.header.Get("If-None-Match") != "" {
		t.Error("the page's validator went to robots.txt")
	}
	if response.RequestedAt.Before(robots.at) || response.RequestedAt.After(page.at) {
		t.Errorf("RequestedAt %s is not between %s and %s", response.RequestedAt, robots.at, page.at)
	}
}

func TestOtherStatusesAreResponses(t *testing.T) {
	for _, code := range []int{http.StatusFound, http.StatusForbidden, http.StatusNotFound, http.StatusInternalServerError} {
		shop := newShop(t, pages{"/p": status(code)})
		if got := mustGet(t, quickClient(), Request{URL: shop.URL + "/p"}).Status; got != code {
			t.Errorf("got %d, want %d", got, code)
		}
	}
}

func TestBodyIsCappedAfterDecompression(t *testing.T) {
	const limit = 1000
	zipped := func(size int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			zipper := gzip.NewWriter(w)
			_, _ = zipper.Write(make([]byte, size))
			_ = zipper.Close()
		}
	}
	shop := newShop(t, pages{"/fits": zipped(limit), "/zipped": zipped(limit + 1), "/plain": text(strings.Repeat("a", limit+1))})
	client := New(Options{Rate: 1000, AllowPrivate: true, MaxBody: limit})
	if got := len(mustGet(t, client, Request{URL: shop.URL + "/fits"}).Body); got != limit {
		t.Errorf("got %d bytes, want %d", got, limit)
	}
	for _, path := range []string{"/zipped", "/plain"} {
		if err := get(t, client, shop.URL+path); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestTimeoutCoversTheBody(t *testing.T) {
	t.Parallel()
	shop := newShop(t, pages{"/p": func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}})
	client := New(Options{Rate: 1000, AllowPrivate: true, Timeout: time.Second})
	if err := get(t, client, shop.URL+"/p"); !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "over 1s") {
		t.Errorf("got %v", err)
	}
}

func TestPrivateAddressIsRefused(t *testing.T) {
	shop := newShop(t, nil)
	if err := get(t, New(Options{}), shop.URL); !errors.Is(err, netguard.ErrPrivate) {
		t.Errorf("got %v", err)
	}
	// As when a public name resolves to loopback: only the connection shows it.
	client := quickClient()
	client.transport = netguard.Transport(false)
	if err := get(t, client, shop.URL); !errors.Is(err, netguard.ErrPrivate) {
		t.Errorf("on connecting: got %v", err)
	}
	shop.wantPaths(t)
}

func TestEachHopAnswersToItsOwnStore(t *testing.T) {
	other := newShop(t, pages{
		"/robots.txt": text("User-agent: pricetide\nDisallow: /private"),
		"/p":          text("price"),
		"/busy":       withHeader(http.StatusTooManyRequests, "Retry-After", "60"),
	})
	shop := newShop(t, pages{
		"/p": redirect(other.URL + "/p?q=a b"), "/private": redirect(other.URL + "/private"), "/busy": redirect(other.URL + "/busy"),
	})
	client := quickClient()

	response := mustGet(t, client, Request{URL: shop.URL + "/p#size=m"})
	if string(response.Body) != "price" || response.URL != other.URL+"/p?q=a%20b#size=m" {
		t.Errorf("got %q from %s", response.Body, response.URL)
	}
	if err := get(t, client, shop.URL+"/private"); !errors.Is(err, ErrDisallowed) {
		t.Errorf("got %v", err)
	}
	wantBusy(t, get(t, client, shop.URL+"/busy"), http.StatusTooManyRequests)
	wantBusy(t, get(t, client, shop.URL+"/p"), 0)
	mustGet(t, client, Request{URL: shop.URL + "/own"})
	other.wantPaths(t, "/robots.txt", "/p", "/busy")
}

func TestBadRedirects(t *testing.T) {
	for location, want := range map[string]string{"/p": "more than 10 times", "mailto:shopper@example.com": "not a web address", "%zz": "not a web address"} {
		shop := newShop(t, pages{"/p": redirect(location)})
		if err := get(t, quickClient(), shop.URL+"/p"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", location, err, want)
		}
	}
}
