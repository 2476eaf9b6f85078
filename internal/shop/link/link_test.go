package link_test

import (
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/shop/link"
	"github.com/pricetide/pricetide/internal/test/proptest"
)

// Ids are stored: an identity in this table may never change.
func TestParse(t *testing.T) {
	for _, test := range []struct{ raw, url, identity string }{
		{" \u00a0https://shop.example/p/1\n", "https://shop.example/p/1", "shop.example/p/1"},
		{"shop.example/p/1", "https://shop.example/p/1", "shop.example/p/1"},
		{"//shop.example/p/1?", "https://shop.example/p/1", "shop.example/p/1"},
		{"HTTP://WWW.Shop.Example.:80/P/1", "http://www.shop.example/P/1", "shop.example/P/1"},
		{"localhost:8080", "https://localhost:8080/", "localhost:8080/"},
		{"http://[::1]:80/a/../b", "http://[::1]/b", "[::1]/b"},
		{"shop.example/go?to=https://x.example", "https://shop.example/go?to=https://x.example", "shop.example/go?to=https%3A%2F%2Fx.example"},
		{"https://BÜCHER.example:443/größe m", "https://xn--bcher-kva.example/gr%C3%B6%C3%9Fe%20m", "xn--bcher-kva.example/gr%C3%B6%C3%9Fe%20m"},
		{"shop.example/%7ea%2fb/100%-wool", "https://shop.example/%7ea%2fb/100%25-wool", "shop.example/~a%2Fb/100%25-wool"},
		{"shop.example/p?size=M&UTM_Source=x&color=dark red&gclid=1&amp;fbclid=2", "https://shop.example/p?size=M&color=dark%20red", "shop.example/p?color=dark+red&size=M"},
		{"shop.example/p?o=2&ref=A1&o=1", "https://shop.example/p?o=2&ref=A1&o=1", "shop.example/p?o=2&o=1&ref=A1"},
		{"shop.example/p?variant=7&_pos=1&_sid=a&_ss=r#customerReviews", "https://shop.example/p?variant=7", "shop.example/p?variant=7"},
		{"shop.example/p#tab-2", "https://shop.example/p", "shop.example/p"},
		{"shop.example/p#top", "https://shop.example/p", "shop.example/p"},
		{"shop.example/p#:~:text=cheap", "https://shop.example/p", "shop.example/p"},
		{"shop.example/p#color=red&utm_medium=x:~:text=a", "https://shop.example/p#color=red", "shop.example/p#color=red"},
		{"shop.example/p#/1-size-s/8-color-white", "https://shop.example/p#/1-size-s/8-color-white", "shop.example/p#/1-size-s/8-color-white"},
		{"shop.example/p#blue", "https://shop.example/p#blue", "shop.example/p#blue"},
		{"shop.example/p#product-12", "https://shop.example/p#product-12", "shop.example/p#product-12"},
		{"amazon.co.uk/Kettle/dp/b0abcdef12/ref=sr_1_1?keywords=k&th=1#reviews", "https://www.amazon.co.uk/dp/B0ABCDEF12?th=1", "amazon.co.uk/dp/B0ABCDEF12"},
		{"http://smile.amazon.com/gp/product/B0ABCDEF12?m=A1&tag=x", "https://www.amazon.com/dp/B0ABCDEF12?smid=A1", "amazon.com/dp/B0ABCDEF12?smid=A1"},
		{"amazon.example/dp/B0ABCDEF12?tag=x", "https://amazon.example/dp/B0ABCDEF12?tag=x", "amazon.example/dp/B0ABCDEF12?tag=x"},
	} {
		store, _, _ := strings.Cut(test.identity, "/")
		want := link.Link{URL: test.url, Store: store, ItemID: ident.Link(test.identity)}
		if got, err := link.Parse(test.raw); err != nil || got != want {
			t.Errorf("Parse(%q) = %v, %v; want %v", test.raw, got, err, want)
		}
	}
}

func TestParseNamesTheFix(t *testing.T) {
	for raw, want := range map[string]string{
		"":                                 "paste the whole address",
		"kettle":                           "names no shop",
		"/p/1":                             "names no shop",
		"https:shop.example":               "names no shop",
		"a red kettle":                     "cannot be read",
		"shop.example/a\r\nHost: x":        "cannot be read",
		"ftp://shop.example/p":             "use an http or https link",
		"javascript:alert(1)":              "use an http or https link",
		"https://me:hunter2@shop.example/": "remove everything between",
		"https://me:hunter2@shop example/": "cannot be read",
		"https://shop..example/":           "not a host name",
		"http://2130706433/":               "not a host name",
		"https://shop.example:70000/":      "from 1 to 65535",
		"shop.example/" + strings.Repeat("a", link.MaxLength):   "the limit is 4096",
		"shop.example/" + strings.Repeat("ü", link.MaxLength/4): "the limit is 4096",
	} {
		_, err := link.Parse(raw)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Parse(%.50q): got %v, want %q and no password", raw, err, want)
		}
	}
}

func TestCanonicalLinkParsesToItself(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Split("/|//|.|..|%2e|?|&|=|#|%|%2f|%41|ü| |+|[|\"|;|a|B|1|top|utm_x|:~:|!", "|"))
	proptest.Check(t, func(t *rapid.T) {
		first, err := link.Parse("WWW.shop.example/" + strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), ""))
		if err != nil {
			t.Fatal(err)
		}
		if second, err := link.Parse(first.URL); err != nil || second != first {
			t.Fatalf("%v became %v, %v", first, second, err)
		}
	})
}

func TestStore(t *testing.T) {
	for host, want := range map[string]string{
		"WWW.Shop.Example:443": "shop.example",
		"shop.example:8443":    "shop.example:8443",
		"m.shop.example":       "m.shop.example",
		"Not..A.Name":          "not..a.name",
	} {
		if got := link.Store(&url.URL{Scheme: "https", Host: host}); got != want {
			t.Errorf("Store(%s) = %s, want %s", host, got, want)
		}
	}
}
