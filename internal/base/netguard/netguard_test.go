package netguard

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAddressesAreJudgedAlikeEarlyAndOnConnecting(t *testing.T) {
	for address, private := range map[string]bool{
		"127.0.0.1:80": true, "0.0.0.0:80": true, "10.1.2.3:443": true, "172.16.0.1:80": true,
		"192.168.1.1:8080": true, "169.254.1.1:80": true, "100.64.0.1:80": true,
		"[::1]:80": true, "[::ffff:127.0.0.1]:80": true, "[fe80::1]:80": true, "[fd00::1]:80": true,
		"93.184.216.34:8443": false, "[2606:2800:220:1::1]:443": false,
	} {
		if err := refusePrivate("tcp6", address, nil); errors.Is(err, ErrPrivate) != private {
			t.Errorf("refusePrivate(%s) = %v", address, err)
		}
		if err := CheckURL("http://"+address, false); errors.Is(err, ErrPrivate) != private {
			t.Errorf("CheckURL(%s) = %v", address, err)
		}
		if err := CheckURL("http://"+address, true); err != nil {
			t.Errorf("CheckURL(%s) with private addresses allowed = %v", address, err)
		}
	}
}

func TestCheckURL(t *testing.T) {
	for raw, ok := range map[string]bool{
		"https://example.com/secret": true, "http://LocalHost./secret": false, "http://a.localhost/secret": false,
		"ftp://example.com/secret": false, "example.com/secret": false, "http://a b/secret": false,
	} {
		if err := CheckURL(raw, false); (err == nil) != ok || !ok && strings.Contains(err.Error(), "secret") {
			t.Errorf("CheckURL(%s) = %v", raw, err)
		}
	}
}

func TestTransportJudgesWhatANameResolvesTo(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, strings.Replace(server.URL, "127.0.0.1", "localhost", 1), nil)
	if err != nil {
		t.Fatal(err)
	}
	for allowPrivate, want := range map[bool]error{false: ErrPrivate, true: nil} {
		response, err := Transport(allowPrivate).RoundTrip(request)
		if err == nil {
			_ = response.Body.Close()
		}
		if !errors.Is(err, want) {
			t.Errorf("allowPrivate %t: got %v, want %v", allowPrivate, err, want)
		}
	}
	if got := requests.Load(); got != 1 {
		t.Errorf("the server saw %d requests, want only the allowed one", got)
	}
}
