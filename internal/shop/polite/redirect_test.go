package polite

import (
	"net/url"
	"testing"
)

func TestHeadersAreSharedOnlyWithinAStoreAndNeverInTheClear(t *testing.T) {
	meant := &url.URL{Scheme: "https", Host: "shop.example"}
	for other, want := range map[url.URL]bool{
		{Scheme: "https", Host: "www.shop.example"}: true,
		{Scheme: "http", Host: "shop.example"}:      false,
		{Scheme: "https", Host: "cdn.shop.example"}: false,
	} {
		if got := MayShareHeaders(meant, &other); got != want {
			t.Errorf("%s: got %t", &other, got)
		}
	}
}
