package polite

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"

	"golang.org/x/net/publicsuffix"
)

// cookies holds the cookies that one chain of redirects has been given. The zero value has none.
type cookies struct{ jar *cookiejar.Jar }

func (c *cookies) keep(address *url.URL, response *http.Response) {
	given := response.Cookies()
	if len(given) == 0 {
		return
	}
	if c.jar == nil {
		c.jar, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // It never fails.
	}
	c.jar.SetCookies(address, given)
}

// addTo adds the cookies for an address to header. A cookie that header already has is left
// alone, since a store's rule may pin a region with it.
func (c *cookies) addTo(header http.Header, address *url.URL) {
	if c.jar == nil {
		return
	}
	request := http.Request{Header: header}
	pinned := http.Request{Header: http.Header{"Cookie": header["Cookie"]}}
	for _, cookie := range c.jar.Cookies(address) {
		if _, err := pinned.Cookie(cookie.Name); err != nil {
			request.AddCookie(cookie)
		}
	}
}
