package polite

import (
	"context"
	"net/http"
	"net/url"

	"github.com/pricetide/pricetide/internal/base/netguard"
)

// browserUser is the spool's user for everything that a browser loads.
const browserUser = "browser"

// Hop is one request that a browser wants made.
type Hop struct {
	Method string
	URL    *url.URL
	Header http.Header // Its User-Agent is replaced.
	Body   []byte
}

// Relay is Get for a browser, which follows redirects itself to keep each origin's
// cookies separate. A redirect comes back as the Response.
func (c *Client) Relay(ctx context.Context, hop Hop) (*Response, error) {
	if err := netguard.CheckURL(hop.URL.String(), c.allowPrivate); err != nil {
		return nil, err
	}
	permit, err := c.admitPage(ctx, hop.URL)
	if err != nil {
		return nil, err
	}
	hop.Header = hop.Header.Clone()
	hop.Header.Del("Accept-Encoding") // The transport unpacks gzip only if it asked for that itself.
	answer, err := c.send(ctx, hop, permit)
	if err != nil {
		return nil, err
	}
	download, err := c.download(ctx, browserUser, answer)
	if err != nil {
		return nil, err
	}
	return download.inMemory()
}
