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
	// ValidAt, if set, is the only address among the redirects that is sent those validators.
	ValidAt string
	Fresh   bool // Ask caches on the way not to answer for the store.
	// StoreHeader is sent to the store of URL alone. It cannot change the user agent.
	StoreHeader http.Header
	// User is whose share of the spool the body takes.
	User string
}

// addConditions sets the headers that govern caching, for one hop.
func (r Request) addConditions(header http.Header, address *url.URL) {
	if r.Fresh {
		header.Set("Cache-Control", "no-cache")
	}
	if hop := address.String(); r.ValidAt != "" && r.ValidAt != hop && !link.SamePage(r.ValidAt, hop) {
		return
	}
	if r.ETag != "" {
		header.Set("If-None-Match", r.ETag)
	}
	if r.LastModified != "" {
		header.Set("If-Modified-Since", r.LastModified)
	}
}

// withCredentials adds those of a link, if it has any. A transport, unlike an http.Client, leaves them out.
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
