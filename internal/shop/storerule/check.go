package storerule

import (
	"errors"
	"fmt"
	"net/textproto"
	"net/url"
	"slices"
	"strings"

	"github.com/bojanz/currency"
	"go.yaml.in/yaml/v3"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/language"

	"github.com/pricetide/pricetide/internal/shop/link"
)

// reservedHeaders identify the client or control the exchange, so a rule may not set them.
var reservedHeaders = []string{
	"User-Agent", "Host", "Connection", "Upgrade", "Te", "Transfer-Encoding", "Content-Length", "Accept-Encoding",
	"Range", "Cache-Control", "If-None-Match", "If-Modified-Since",
}

// check validates the value of one key, and normalises it.
func (r *Rule) check(key string, value *yaml.Node) error {
	isNull := func(node *yaml.Node) bool { return node.Tag == "!!null" }
	if isNull(value) || slices.ContainsFunc(value.Content, isNull) {
		return errors.New(`a value is missing: put a selector that starts with # in quotes, like "#price"`)
	}
	switch key {
	case "stores":
		return r.normalizeStores()
	case "locale":
		if _, err := language.Parse(r.Locale); err != nil {
			return fmt.Errorf("%q is not a language tag: write one like en-CA", r.Locale)
		}
	case "currency":
		r.Currency = strings.ToUpper(r.Currency)
		if !currency.IsValid(r.Currency) {
			return fmt.Errorf("%q is not an ISO 4217 code: write one like EUR", r.Currency)
		}
	case "only":
		if r.Only && len(r.Price) == 0 {
			return errors.New("no price could ever be read: add price, or remove this key")
		}
	case "headers":
		return checkHeaders(r.Headers)
	case "feed":
		return r.Feed.check()
	}
	return nil
}

// normalizeStores replaces each host or link in Stores by its store's canonical name.
func (r *Rule) normalizeStores() error {
	for i, store := range r.Stores {
		if !strings.Contains(store, "://") {
			store = "https://" + store
		}
		parsed, err := link.Parse(store)
		if err != nil {
			return fmt.Errorf("%.80q is not a host: write one like shop.example", r.Stores[i])
		}
		r.Stores[i] = parsed.Store
	}
	return nil
}

// checkHeaders never quotes a value, which may be a secret.
func checkHeaders(headers map[string]string) error {
	for name, value := range headers {
		switch {
		case !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value):
			return fmt.Errorf("%q cannot be sent: use a name without spaces and a value of one line", name)
		case slices.Contains(reservedHeaders, textproto.CanonicalMIMEHeaderKey(name)):
			return fmt.Errorf("pricetide sets %s itself: remove it", name)
		}
	}
	return nil
}

func (f *Feed) check() error {
	if !slices.Contains([]string{"merchant", "shopify", "woocommerce"}, f.Kind) {
		return fmt.Errorf("the kind %q is unknown: use merchant, shopify or woocommerce", f.Kind)
	}
	if f.URL == "" && f.Kind != "merchant" {
		return nil
	}
	address, err := url.Parse(f.URL)
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return errors.New("url must be a whole address, like https://shop.example/feed.xml")
	}
	return nil
}
