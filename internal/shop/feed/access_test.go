package feed

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func withPassword(address, password string) string {
	return strings.Replace(address, "//", "//reader:"+password+"@", 1)
}

func TestCredentialsAndHeadersGoToTheFeedsHostAlone(t *testing.T) {
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("Authorization") + r.Header.Get("X-Key"); got != "" {
			t.Errorf("another host was sent %q", got)
		}
		fmt.Fprintf(w, "link\tprice\n%s\t18.00 EUR\n", mug)
	}))
	defer files.Close()
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch user, password, _ := r.BasicAuth(); {
		case user != "reader" || password != "p@ss" || r.Header.Get("X-Key") != "k":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/feed":
			http.Redirect(w, r, "/today", http.StatusFound)
		default:
			http.Redirect(w, r, files.URL+"/today", http.StatusFound)
		}
	}))
	defer shop.Close()

	download := serve(t, Merchant, nil)
	download.Source.URL, download.Header = withPassword(shop.URL, "p%40ss")+"/feed", http.Header{"X-Key": {"k"}}
	expectOffers(t, download, map[string]string{mug: "18.00 EUR"})

	download.Source.URL = withPassword(shop.URL, "hunter2") + "/feed"
	if err := download.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "401") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a wrong password gives %v", err)
	}
}

func TestAShopifyListIsAskedForInOneCurrency(t *testing.T) {
	const link = "/products/mug?variant=2"
	for name, test := range map[string]struct{ cart, currency string }{
		"the cart is closed":   {"", "EUR"},
		"the cart agrees":      {`{"currency":"EUR"}`, "EUR"},
		"the shop has no such": {`{"currency":"CHF"}`, "CHF"},
	} {
		t.Run(name, func(t *testing.T) {
			replies := shopifyReplies(test.currency, shopifyPage)
			replies["/cart.js"], replies["/cart.js?currency=EUR"] = `{"currency":"USD"}`, test.cart
			download := serve(t, Shopify, replies)
			shop := download.Source.URL
			download.Source.URL, download.Source.Currency = withPassword(shop, "secret"), "EUR"
			expectOffers(t, download, map[string]string{shop + link: "1700.00 " + test.currency})
		})
	}
}
