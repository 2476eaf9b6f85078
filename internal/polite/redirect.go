package polite

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/pricetide/pricetide/internal/netguard"
)

const maxRedirects = 10

// admitFunc waits until one request to an address may leave.
type admitFunc func(context.Context, *url.URL) (ticket, error)

// follow requests an address and those it redirects to, each admitted on its own.
func (c *Client) follow(ctx context.Context, address *url.URL, header http.Header, admit admitFunc) (*answer, error) {
	for range maxRedirects + 1 {
		if err := netguard.CheckURL(address.String(), c.allowPrivate); err != nil {
			return nil, err
		}
		ticket, err := admit(ctx, address)
		if err != nil {
			return nil, err
		}
		answer, err := c.send(ctx, address, header, ticket)
		if err != nil || !isRedirect(answer.Response) {
			return answer, err
		}
		answer.drain()
		answer.close()
		if address, err = redirectTarget(address, answer.Header.Get("Location")); err != nil {
			return nil, err
		}
	}
	return nil, errTooManyRedirects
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
