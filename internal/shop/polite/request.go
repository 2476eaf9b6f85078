package polite

import (
	"maps"
	"net/http"
	"net/url"

	"github.com/pricetide/pricetide/internal/shop/link"
)

const acceptPage = "text/html,application/xhtml+xml,*/*;q=0.8"

// Request asks for a page.
type Request struct {
	// URL may hold a user name and password, which are sent as StoreHeader is.
	URL                string
	ETag, LastModified string // From an earlier Response, to get a 304 if nothing changed.
	// ValidAt, if set, is the page that ETag and LastModified came from. Other hops of a redirect do not get them.
	ValidAt string
	Fresh   bool // Ask caches on the way not to answer for the store.
	// StoreHeader is sent to the store of URL alone. It cannot change the user agent.
	StoreHeader http.Header
	// User names the user whose share of the spool the body counts against.
	User string
}

// addConditions sets the headers that govern caching, for one hop.
func (r Request) addConditions(header http.Header, address *url.URL) {
	if r.Fresh {
		header.Set("Cache-Control", "no-cache")
	}
	hop := address.String()
	if r.ValidAt != "" && r.ValidAt != hop && !link.SamePage(r.ValidAt, hop) {
		return
	}
	if r.ETag != "" {
		header.Set("If-None-Match", r.ETag)
	}
	if r.LastModified != "" {
		header.Set("If-Modified-Since", r.LastModified)
	}
}

// withCredentials returns header with a link's user name and password, if the link has any.
// An http.Transport, unlike an http.Client, does not send them itself.
func withCredentials(header http.Header, user *url.Userinfo) http.Header {
	if user == nil {
		return header
	}
	signed := http.Request{Header: http.Header{}}
	maps.Copy(signed.Header, header)
	password, _ := user.Password()
	signed.SetBasicAuth(user.Username(), password)
	return signed.Header
}
