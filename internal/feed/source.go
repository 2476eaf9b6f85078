package feed

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/pricetide/pricetide/internal/polite"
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

// Source is where a feed is.
type Source struct {
	Kind string
	// URL is a Merchant feed's address, or a platform shop's root.
	URL string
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

func (d *Download) shopify(ctx context.Context, shop string) error {
	// The list names no currency. Many shops keep robots from the cart, and their entries go without.
	var cart struct {
		Currency string `json:"currency"`
	}
	_ = d.get(ctx, shop+"/cart.js", func(reply *polite.Stream) error {
		return json.NewDecoder(io.LimitReader(reply, maxEntryBytes)).Decode(&cart)
	})
	list := fmt.Sprintf("%s/products.json?limit=%d", shop, shopifyPageSize)
	return d.pages(ctx, list, maxShopifyPages, func(reply *polite.Stream, _ int) (bool, error) {
		count, err := readShopify(reply, shop, cart.Currency, d.Visit)
		return count > 0, err
	})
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
	reply, err := d.Client.Open(ctx, polite.Request{URL: address, ETag: d.Validators.ETag, LastModified: d.Validators.LastModified, Fresh: true})
	if err != nil {
		return err
	}
	defer reply.Close()
	switch {
	case reply.Status == http.StatusNotModified && d.Validators != Validators{}:
		return ErrUnchanged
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
