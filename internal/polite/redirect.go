package polite

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/pricetide/pricetide/internal/link"
	"github.com/pricetide/pricetide/internal/netguard"
)

const maxRedirects = 10

// admitFunc waits until one request to an address may leave.
type admitFunc func(context.Context, *url.URL) (ticket, error)

// follow requests an address and those it redirects to, each admitted on its own.
func (c *Client) follow(
	ctx context.Context, address *url.URL, header http.Header, admit admitFunc,
) (_ *answer, err error) {
	asked := link.Store(address)
	defer func() {
		if busy, isBusy := errors.AsType[*BusyError](err); isBusy && link.Store(address) != asked {
			busy.Elsewhere = true
		}
	}()
	for range maxRedirects + 1 {
		if err := netguard.CheckURL(address.String(), c.allowPrivate); err != nil {
			return nil, err
		}
		ticket, err := admit(ctx, address)
		if err != nil {
			return nil, err
		}
		answer, err := c.send(ctx, Hop{Method: http.MethodGet, URL: address, Header: header}, ticket)
		if err != nil || !isRedirect(answer.Response) {
			return answer, err
		}
		answer.drain()
		answer.close()
		target, err := redirectTarget(address, answer.Header.Get("Location"))
		if err != nil {
			return nil, err
		}
		if !MayShareHeaders(address, target) {
			header = forStrangers(header)
		}
		address = target
	}
	return nil, errTooManyRedirects
}

// MayShareHeaders reports whether the headers meant for one address may go to another: at the same store, and no less protected.
func MayShareHeaders(meant, other *url.URL) bool {
	return link.Store(meant) == link.Store(other) && (meant.Scheme != "https" || other.Scheme == "https")
}

// forStrangers drops the headers that were meant for one store, which may hold a secret.
func forStrangers(header http.Header) http.Header {
	kept := http.Header{}
	for _, name := range [...]string{"Accept", "Cache-Control", "If-Modified-Since", "If-None-Match"} {
		if values, isSet := header[name]; isSet {
			kept[name] = values
		}
	}
	return kept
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
	if target.Fragment == "" { // It carries over, as in a browser, and may pick the variant.
		target.Fragment, target.RawFragment = from.Fragment, from.RawFragment
	}
	return target, nil
}
