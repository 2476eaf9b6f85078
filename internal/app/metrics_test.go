package app

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAPublicURLNamesAProxyUnlessItIsTheListenerOrLoopback(t *testing.T) {
	for publicURL, want := range map[string]bool{
		"":                            false,
		"http://localhost:18080":      false,
		"http://[::1]:8080":           false,
		"http://nas.example:8080/":    false,
		"http://nas.example":          true,
		"http://nas.example:8080/app": true,
		"https://nas.example:8080":    true,
	} {
		if got := isBehindProxy(publicURL, "8080"); got != want {
			t.Errorf("%q names a proxy: %t, want %t", publicURL, got, want)
		}
	}
}

func TestAnySignOfAProxyMakesARequestIndirect(t *testing.T) {
	scrape := func() *http.Request {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://worker.example:8080/metrics", nil)
		r.Header.Set("X-Prometheus-Scrape-Timeout-Seconds", "10")
		return r
	}
	if !isDirect(scrape(), "8080") {
		t.Error("a scrape is not direct")
	}
	signs := map[string]func(*http.Request){
		"HTTP/1.0":        func(r *http.Request) { r.ProtoMinor = 0 },
		"the public host": func(r *http.Request) { r.Host = "prices.example" },
	}
	for _, name := range []string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP", "CF-Connecting-IP"} {
		signs[name] = func(r *http.Request) { r.Header.Set(name, "") }
	}
	for name, add := range signs {
		r := scrape()
		add(r)
		if isDirect(r, "8080") {
			t.Errorf("a request with %s is direct", name)
		}
	}
}
