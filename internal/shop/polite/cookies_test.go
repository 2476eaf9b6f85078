package polite

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

// behindCookie shows a price only to a request that has the cookie, and gives that to any other.
func behindCookie(sendBack http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("session"); err == nil {
			text("price")(w, r)
			return
		}
		w.Header().Add("Set-Cookie", "session=1")
		w.Header().Add("Set-Cookie", "region=us")
		sendBack(w, r)
	}
}

func TestCookiesLastForOneChain(t *testing.T) {
	for name, sendBack := range map[string]http.HandlerFunc{"redirect": redirect("/p"), "refresh": refresh("0")} {
		shop, client := newShop(t, pages{"/p": behindCookie(sendBack)}), quickClient()
		request := Request{URL: shop.URL + "/p", StoreHeader: http.Header{"Cookie": {"region=ch"}}}
		for range 2 {
			if got := string(mustGet(t, client, request).Body); got != "price" {
				t.Errorf("%s: got %q", name, got)
			}
		}
		var sent []string
		for _, visit := range shop.log()[1:] {
			sent = append(sent, visit.header.Get("Cookie"))
		}
		if want := slices.Repeat([]string{"region=ch", "region=ch; session=1"}, 2); !slices.Equal(sent, want) {
			t.Errorf("%s: sent %q, want %q", name, sent, want)
		}
	}
}

func TestCookiesStayWithTheirHost(t *testing.T) {
	other := newShop(t, nil)
	shop := newShop(t, pages{"/p": behindCookie(redirect(strings.Replace(other.URL, "127.0.0.1", "localhost", 1) + "/p"))})
	mustGet(t, quickClient(), Request{URL: shop.URL + "/p"})
	if got := other.log()[1].header.Get("Cookie"); got != "" {
		t.Errorf("another host was sent %q", got)
	}
}
