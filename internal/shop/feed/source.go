package feed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/pricetide/pricetide/internal/shop/polite"
)

// The kinds of feed.
const (
	Merchant    = "merchant"
	Shopify     = "shopify"
	WooCommerce = "woocommerce"
)

const (
	shopifyPageSize = 250
	maxShopifyPages = 100 // Shopify refuses the next.
	wooPageSize     = 100
	maxWooPages     = 500
)

// ErrUnchanged reports that the validators still hold.
var ErrUnchanged = errors.New("the feed is unchanged")

// errNotAnAddress does not quote the address, which may hold a password.
var errNotAnAddress = errors.New("the feed's url is not a web address")

// Source is where a feed is.
type Source struct {
	Kind string
	// URL is a Merchant feed's address, or a platform shop's root.
	// It may hold a user name and password.
	URL string
	// Currency serves entries that name none, and is the one that a Shopify shop is asked for.
	Currency string
	// Rule is the fingerprint of the store's rule, whose headers may bear on the prices.
	Rule uint64
}

// Validators let a Merchant feed answer that it is unchanged.
type Validators struct {
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"modified,omitempty"`
}

// Download is one reading of a feed.
type Download struct {
	Client *polite.Client
	Source Source
	// Header is sent to the store of the source's URL alone.
	Header http.Header
	// Validators are the last reading's, and after Run this one's.
	Validators Validators
	// Variations asks WooCommerce for its variations too, which is a second list.
	Variations bool
	// MaxRequests, if not zero, fails a feed that takes more.
	MaxRequests int
	Visit       func(Entry)

	requests int
}

// Run visits the feed's entries. After an error, those visited are not to be used.
func (d *Download) Run(ctx context.Context) error {
	shop := strings.TrimSuffix(d.Source.URL, "/")
	switch d.Source.Kind {
	case Merchant:
		return d.get(ctx, d.Source.URL, func(reply *polite.Stream) error {
			d.Validators = Validators{ETag: reply.Header.Get("ETag"), LastModified: reply.Header.Get("Last-Modified")}
			return readMerchant(reply, d.Visit)
		})
	case Shopify:
		return d.shopify(ctx, shop)
	case WooCommerce:
		list := fmt.Sprintf("%s/wp-json/wc/store/v1/products?per_page=%d", shop, wooPageSize)
		if err := d.wooList(ctx, list); err != nil || !d.Variations {
			return err
		}
		return d.wooList(ctx, list+"&type=variation")
	}
	return fmt.Errorf("%q is no kind of feed: use %s, %s or %s", d.Source.Kind, Merchant, Shopify, WooCommerce)
}

func (d *Download) wooList(ctx context.Context, list string) error {
	return d.pages(ctx, list, maxWooPages, func(reply *polite.Stream, page int) (bool, error) {
		count, err := readWooCommerce(reply, d.Visit)
		return count >= wooPageSize && reply.Header.Get("X-WP-TotalPages") != strconv.Itoa(page), err
	})
}

func (d *Download) pages(ctx context.Context, list string, limit int, read func(reply *polite.Stream, page int) (more bool, err error)) error {
	for page, more := 1, true; more && page <= limit; page++ {
		err := d.get(ctx, list+"&page="+strconv.Itoa(page), func(reply *polite.Stream) (err error) {
			more, err = read(reply, page)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *Download) get(ctx context.Context, address string, read func(*polite.Stream) error) error {
	if d.requests++; d.MaxRequests > 0 && d.requests > d.MaxRequests {
		return fmt.Errorf("the feed takes over %d requests, and so saves none", d.MaxRequests)
	}
	// Always fresh, since any reading may come to confirm a price.
	reply, err := d.Client.Open(ctx, polite.Request{
		URL: address, StoreHeader: d.Header, Fresh: true,
		ETag: d.Validators.ETag, LastModified: d.Validators.LastModified,
	})
	if err != nil {
		return err
	}
	defer reply.Close()
	switch {
	case reply.Status == http.StatusNotModified && d.Validators != Validators{}:
		return ErrUnchanged
	case reply.Status == http.StatusUnauthorized:
		return errors.New("the feed answered 401: check the user name and password in its address, or the rule's headers")
	case reply.Status != http.StatusOK:
		return fmt.Errorf("the feed answered %d: check its address", reply.Status)
	}
	return read(reply)
}

// Platform names the kind of feed that a page's shop appears to have, or gives "".
func Platform(header http.Header, page []byte) string {
	switch {
	case header.Get("Powered-By") == "Shopify" || bytes.Contains(page, []byte("Shopify.shop")):
		return Shopify
	case bytes.Contains(page, []byte("/plugins/woocommerce/")):
		return WooCommerce
	}
	return ""
}
