package feed

import (
	"bytes"
	"net/http"
)

// The kinds of feed.
const (
	Merchant    = "merchant"
	Shopify     = "shopify"
	WooCommerce = "woocommerce"
)

// Source is where a feed is.
type Source struct {
	Kind string
	// URL is a Merchant feed's address, or a platform shop's root.
	// It may hold a user name and password.
	URL string
	// Currency is the default for entries that name none. A Shopify shop is asked for its prices in this currency.
	Currency string
	// Rule is the fingerprint of the store's rule, whose headers may affect the prices.
	Rule uint64
}

// Platform returns the kind of feed that a page's shop appears to have, or "".
func Platform(header http.Header, page []byte) string {
	switch {
	case header.Get("Powered-By") == "Shopify" || bytes.Contains(page, []byte("Shopify.shop")):
		return Shopify
	case bytes.Contains(page, []byte("/plugins/woocommerce/")):
		return WooCommerce
	}
	return ""
}
