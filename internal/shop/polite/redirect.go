package polite

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/pricetide/pricetide/internal/base/netguard"
	"github.com/pricetide/pricetide/internal/shop/link"
)

const maxRedirects = 10

// admitFunc waits until one request to an address may leave.
type admitFunc func(context.Context, *url.URL) (permit, error)

// redirectChain is one request and those that it is redirected to. Its cookies end with it.
type redirectChain struct {
	client  *Client
	request Request
	accept  string
	admit   admitFunc
	// firstStore is the store of the first address.
	firstStore string

	// address is where the latest request went or, after a redirect, where the next will go.
	address *url.URL
	// storeHeader may hold secrets. It is dropped for good once the chain leaves the store.
	storeHeader http.Header
	cookies     cookies
	redirects   int
	// hasReloaded is set once a page has refreshed to its own address.
	hasReloaded bool
}

func (c *Client) chainFor(request Request, accept string) (*redirectChain, error) {
	address, err := url.Parse(request.URL)
	if err != nil {
		return nil, errors.New("not a web address") // Not quoted, since a feed's address may hold a key.
	}
	header := withCredentials(request.StoreHeader, address.User)
	address.User = nil
	return &redirectChain{
		client:      c,
		request:     request,
		accept:      accept,
		admit:       c.admitPage,
		firstStore:  link.Store(address),
		address:     address,
		storeHeader: header,
	}, nil
}

// follow requests the chain's address and those it redirects to, each admitted on its own.
func (c *redirectChain) follow(ctx context.Context) (*openResponse, error) {
	for c.redirects <= maxRedirects {
		answer, err := c.send(ctx)
		busy, isBusy := errors.AsType[*BusyError](err)
		if isBusy && link.Store(c.address) != c.firstStore {
			busy.Elsewhere = true
		}
		if err != nil {
			return nil, err
		}
		c.cookies.keep(c.address, answer.Response)
		if !isRedirect(answer.Response) {
			return answer, nil
		}
		answer.drain()
		answer.close()
		target, err := redirectTarget(c.address, answer.Header.Get("Location"))
		if err != nil {
			return nil, err
		}
		c.moveTo(target)
	}
	return nil, errTooManyRedirects
}

func (c *redirectChain) send(ctx context.Context) (*openResponse, error) {
	if err := netguard.CheckURL(c.address.String(), c.client.allowPrivate); err != nil {
		return nil, err
	}
	permit, err := c.admit(ctx, c.address)
	if err != nil {
		return nil, err
	}
	return c.client.send(ctx, Hop{Method: http.MethodGet, URL: c.address, Header: c.header()}, permit)
}

func (c *redirectChain) header() http.Header {
	header := http.Header{"Accept": {c.accept}}
	maps.Copy(header, c.storeHeader)
	c.request.addConditions(header, c.address)
	c.cookies.addTo(header, c.address)
	return header
}

func (c *redirectChain) moveTo(target *url.URL) {
	if !MayShareHeaders(c.address, target) {
		c.storeHeader = nil
	}
	c.address = target
	c.redirects++
}

// MayShareHeaders reports whether the headers meant for one address may go to another.
// The other must be at the same store, and must use HTTPS if the first does.
func MayShareHeaders(meant, other *url.URL) bool {
	return link.Store(meant) == link.Store(other) && (meant.Scheme != "https" || other.Scheme == "https")
}

func isRedirect(response *http.Response) bool {
	switch response.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
		http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return response.Header.Get("Location") != ""
	}
	return false
}

func redirectTarget(from *url.URL, location string) (*url.URL, error) {
	target, err := from.Parse(strings.ReplaceAll(location, " ", "%20"))
	if err != nil {
		return nil, fmt.Errorf("the store redirects to %.100q, which is not a web address", location)
	}
	target.User = nil
	if target.Fragment == "" { // The fragment carries over, as in a browser, since it may pick the variant.
		target.Fragment, target.RawFragment = from.Fragment, from.RawFragment
	}
	return target, nil
}
